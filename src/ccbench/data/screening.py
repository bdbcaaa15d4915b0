"""Checks on the numbers that were read, whatever their source: codes, odd scales and failed samples."""

from dataclasses import replace

import numpy as np

from ccbench.data.identity import some_of
from ccbench.data.joining import Joined
from ccbench.data.kinds import (
    BEYOND_COUNTS,
    KINDS,
    LARGEST_LOG,
    is_whole,
    possible_kinds,
    recognise,
    some_genes,
)
from ccbench.data.spikes import find_spike, looks_like_code
from ccbench.errors import InputError
from ccbench.io.options import ReadOptions
from ccbench.stats.counts import ENOUGH_GENES
from ccbench.stats.linalg import Array

_FEW_ODD_ROWS = 10
# A gene that is otherwise never lower than this is not zero by chance.
_FAR_FROM_ZERO = {"counts": 50, "intensities": 5, "logs": 4}
_SETTLE = "If it holds no measurements, name it in --ignore; if all is as it should be, give --kind"


def screen(joined: Joined, asked: ReadOptions) -> Joined:
    """Settle the kind of data, refuse values that cannot be of it, and drop samples that failed."""
    present = np.count_nonzero(~np.isnan(joined.matrix), axis=1)
    if not present.any():
        raise InputError("every value of the matrix is missing")
    joined = joined.without(present < max(1, np.median(present) / 2), "whose values are mostly missing")
    if len(joined.genes) >= ENOUGH_GENES and asked.kind != "dosages":
        is_blank = (np.fmax.reduce(joined.matrix, 1) == 0) & (np.fmin.reduce(joined.matrix, 1) == 0)
        joined = joined.without(is_blank & ~is_blank.all(), "whose values are all zero")
    lows, highs = np.fmin.reduce(joined.matrix), np.fmax.reduce(joined.matrix)
    if asked.decimal == "auto" and np.nanmax(highs) < 1000:
        _refuse_thousands(some_genes(joined.matrix))
    doubts_codes = "none" not in asked.missing
    if doubts_codes:
        _refuse_codes(joined.matrix, lows, highs)
    if asked.kind == "auto":
        _refuse_odd_samples(joined)
        _refuse_odd_genes(joined, np.fmax(highs, -lows))
    kind = recognise(joined.matrix, asked.transform) if asked.kind == "auto" else asked.kind
    for extreme in (np.nanmin(lows), np.nanmax(highs)):
        if not KINDS[kind].lowest <= round(extreme, 3) <= KINDS[kind].highest:
            raise InputError(
                f"the matrix holds {extreme:g}, so its values are not {KINDS[kind].description}. "
                f"If that means missing, give --missing={extreme:g}"
            )
    joined = replace(joined, kind=kind)
    if kind in ("counts", "intensities"):
        joined = _without_failed(joined)
    can_doubt_zeros = doubts_codes and asked.kind != "counts" and (kind != "logs" or np.nanmin(lows) == 0)
    if can_doubt_zeros and kind in _FAR_FROM_ZERO:
        joined = _without_false_zeros(joined)
    return joined


def _refuse_thousands(values: Array) -> None:
    """Counts written as 1.290 leave whole numbers in the hundreds beside numbers with three decimals."""
    values = values[values > 0]
    parts = values[values != np.round(values)] * 1000
    large = values[values >= 20]
    is_grouped = parts.size and parts.min() > 1000 and np.abs(parts - np.round(parts)).max() < 1e-6
    is_mixed = np.count_nonzero(large == np.round(large)) > max(4, large.size / 20)
    if is_grouped and is_mixed and np.mean(np.round(parts) % 10 > 0) > 0.5:
        raise InputError(
            f"among the matrix's whole numbers, {parts[0] / 1000:.3f} may be {parts[0]:.0f} with a thousands "
            "separator. If so, give the original text file with --decimal comma; if not, give --decimal point"
        )


def _refuse_codes(values: Array, lows: Array, highs: Array) -> None:
    some = some_genes(values)
    seen = some.ravel() if some.size == values.size else np.concatenate([some.ravel(), lows, highs])
    code = find_spike(seen, apart=1 / 3)
    below_zero = np.unique(seen[seen < 0])
    # Log values may have a floor below zero, which other kinds cannot.
    if code is None and len(below_zero) == 1 and below_zero[0] == -1:
        code = None if possible_kinds(np.where(values < 0, np.nan, values)) == ("logs",) else -1
    if code is not None and (looks_like_code(code) or np.count_nonzero((lows == code) | (highs == code)) > 1):
        raise InputError(
            f"the matrix holds {code:.10g}, far from all its other values. If that means missing or not "
            f"detected, give --missing={code:.10g}; if it is a measurement, give --missing none"
        )


def _refuse_odd_samples(joined: Joined) -> None:
    """Some samples logged and others not, or some in per cent."""
    some = np.abs(np.nan_to_num(some_genes(joined.matrix)))
    if some.shape[1] < 20:
        return
    ordered, seen = np.sort(some, axis=1), np.count_nonzero(some, axis=1)
    # The top twentieth of a sample's values is passed over, as odd rows may be among them.
    levels, tops = ordered[np.arange(len(some)), -1 - seen // 20], ordered[:, -1]
    usual = np.quantile(levels, 0.5, method="lower")
    typical = joined.matrix[np.flatnonzero((levels <= 2 * usual) & (levels >= usual / 2))[:20]]
    kind = possible_kinds(typical)[0]
    if kind == "fractions":
        totals = np.nansum(joined.matrix, axis=1)
        odd = (totals > 20 * np.median(totals)) | (totals < np.median(totals) / 20)
    elif kind in ("counts", "intensities", "residuals"):  # depth may differ freely
        is_fractional = np.count_nonzero(some != np.round(some), axis=1) > seen / 2
        is_logged = (tops < min(LARGEST_LOG, np.median(tops) / 10)) & (seen > np.median(seen) / 2)
        odd = is_fractional & (is_logged | is_whole(typical))
    else:
        # Positive logs differ little in level; the spread of ratios, or of proportions, can differ a lot.
        factor = 2.5 if kind == "logs" and np.mean(typical < 0) < 0.1 and usual > 4 else 10
        odd = (levels > factor * usual) | (levels < usual / factor) | ((kind == "beta") & (levels > 2))
    if odd.any() and kind != "dosages":
        raise InputError(
            f"sample {some_of(joined.sheet.index[odd])} is on another scale, with values up to about "
            f"{levels[odd][0]:.4g} against {usual:.4g} in the others. Put all on one scale. {_SETTLE}"
        )


def _refuse_odd_genes(joined: Joined, sizes: Array) -> None:
    """A few rows far beyond the range that holds all others: ages or library sizes among log values."""
    order = np.argsort(-np.nan_to_num(sizes))
    top = sizes[order[: 1 + min(max(_FEW_ODD_ROWS, len(sizes) // 200), len(sizes) // 5)]]
    for count in np.flatnonzero(top[:-1] > 1.5 * top[1:])[::-1] + 1:
        beyond, rest = order[:count], top[count]
        samples = np.argsort(-np.nan_to_num(np.abs(joined.matrix[:, order[count]])))[:20]  # with `rest`
        kind = possible_kinds(joined.matrix[np.ix_(samples, order[count:])])[0]
        levels = np.nanmedian(np.abs(joined.matrix[:, beyond]), axis=0)
        is_far = (levels > 1.5 * rest) | (sizes[beyond] > 10 * rest)
        odd = beyond[is_far & (sizes[beyond] > (1 if rest <= 1 and kind != "logs" else LARGEST_LOG))]
        is_bounded = kind in ("logs", "beta", "percentages") or (kind == "fractions" and rest <= 1)
        if odd.size and is_bounded and possible_kinds(joined.matrix[:20]) != ("fractions",):
            raise InputError(
                f"feature {some_of(joined.genes[odd])} is on another scale, with values up to "
                f"{sizes[odd[0]]:.4g} against {rest:.4g} in the others. {_SETTLE}"
            )


def _without_failed(joined: Joined) -> Joined:
    """Drop a library that is far shallower than the rest, or a run that detected next to nothing."""
    if len(joined.genes) < ENOUGH_GENES:
        return joined
    is_seen = joined.matrix > 0
    totals, seen = np.sum(joined.matrix, axis=1, where=is_seen), is_seen.sum(axis=1)
    depths, breadths = totals / np.median(totals), seen / np.median(seen)
    if joined.kind == "intensities":
        return joined.without(breadths < 0.2, "in which few features were detected")
    failed = (depths < 0.01) | ((depths < 0.05) & (breadths < 0.75))
    reads = f"at most {totals[failed].max(initial=0):,.0f} reads against a median of {np.median(totals):,.0f}"
    return joined.without(failed, f"whose library failed, with {reads}")


def _without_false_zeros(joined: Joined) -> Joined:
    """A true zero is found in genes that are low anyway. One beside large values means "not detected"."""
    some, zeros = some_genes(joined.matrix), joined.matrix == 0
    if not zeros.any() or not (some > 0).any():
        return joined
    floor = np.quantile(some[some > 0], 0.01)
    if floor > BEYOND_COUNTS:
        note = f"{zeros.sum():,} zeros, far below the rest, were taken as missing; --missing none keeps them."
        joined = replace(joined, matrix=np.where(zeros, np.nan, joined.matrix), notes=(*joined.notes, note))
        return _without_failed(joined)
    with_gaps = some[:, (some == 0).any(axis=0) & (np.mean(some > 0, axis=0) > 0.5)]
    least = np.min(with_gaps, axis=0, where=with_gaps > 0, initial=np.inf)
    is_high = least >= max(_FAR_FROM_ZERO[joined.kind], floor + 1 if joined.kind == "logs" else 2 * floor)
    is_common = is_high.sum() > max(2, some.shape[1] / 50, len(is_high) / 2)
    if is_common and np.mean(least[is_high] > np.median(some[some > 0])) > 0.1:
        kind = " --kind intensities" * (joined.kind == "counts")
        raise InputError(
            f"the matrix's zeros stand beside large values. If 0 means not detected, give --missing 0{kind}; "
            "if it is a measurement, give --missing none"
        )
    return joined


def refuse_annotation(joined: Joined) -> None:
    """With no sheet to name the samples, refuse a column that is unlike the others."""
    some = np.nan_to_num(some_genes(joined.matrix))
    sizes = np.abs(some).mean(axis=1)
    whole = np.array([is_whole(sample) for sample in some]) & (sizes > 0)
    odd = (whole & (whole.mean() < 0.5)) | (sizes > 100 * np.median(sizes))
    if some.shape[1] >= 20:
        # Samples agree on which genes are high. A length or a GC content, put beside them, does not.
        logs = np.arcsinh(some) - np.arcsinh(some).mean(axis=1, keepdims=True)
        profile = np.median(logs, axis=0)
        agreement = logs @ profile / (np.linalg.norm(logs, axis=1) * np.linalg.norm(profile) + 1e-300)
        is_apart = (agreement < 0.5) & (np.median(agreement) > 0.8)
        odd |= np.logical_and.accumulate(is_apart) | np.logical_and.accumulate(is_apart[::-1])[::-1]
    if odd.any():
        raise InputError(
            f"column {some_of(joined.sheet.index[odd])} is unlike the others: is it annotation? {_SETTLE}"
        )
