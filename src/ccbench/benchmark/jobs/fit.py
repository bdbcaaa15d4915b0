"""Take blocks of replicates through every method, fitting only what the cache lacks."""

from pathlib import Path
from time import monotonic

from ccbench.benchmark.jobs.trials import background_source, identity, own_functions, score_fits
from ccbench.benchmark.specs.fits import Block, FitSpec
from ccbench.benchmark.store.fingerprint import (
    code_fingerprint,
    file_fingerprint,
    library_fingerprint,
)
from ccbench.benchmark.store.fit_records import Records, load_cache, save_cache, save_records
from ccbench.benchmark.store.layout import Layout
from ccbench.benchmark.store.specs import spec_key
from ccbench.benchmark.store.unchanged import check_unchanged
from ccbench.simulation.seeds import digest

_SECONDS_BETWEEN_SAVES = 1


def scoring_code() -> str:
    return code_fingerprint(score_fits.__module__, score_fits.__name__)


def run(spec: FitSpec, layout: Layout) -> None:
    wanted: Records = {}
    for number, block in enumerate(spec.blocks):
        records = _fit_block(block, spec, layout)
        for replicate in block.replicates:
            for index in block.fits_on(replicate):
                wanted[number, replicate, index] = records[spec.fits[index].key, replicate]
    save_records(layout.fits(spec_key(spec)), wanted, spec)


def _fit_block(block: Block, spec: FitSpec, layout: Layout) -> Records:
    cache = _cache_file(block, spec, layout)
    records = load_cache(cache)
    missing = {}
    for replicate in block.replicates:
        planned = [spec.fits[index] for index in block.fits_on(replicate)]
        if fits := [fit for fit in planned if (fit.key, replicate) not in records]:
            missing[replicate] = fits
    if not missing:
        return records
    _check_code(spec)
    source, own = background_source(block.cell.background, layout), own_functions(block.cell, spec.scoring)
    saved = monotonic()
    for replicate, fits in missing.items():
        scored = score_fits(block.cell, source, replicate, fits, spec.scoring.thresholds, *own)
        records |= {(fit.key, replicate): record for fit, record in zip(fits, scored, strict=True)}
        if monotonic() - saved > _SECONDS_BETWEEN_SAVES or replicate == max(missing):
            _check_code(spec)
            save_cache(cache, records)
            saved = monotonic()
    return records


def _cache_file(block: Block, spec: FitSpec, layout: Layout) -> Path:
    cell, background = block.cell, block.cell.background
    # Only now are a downloaded background's contents known, and the libraries of a job's own environment.
    contents = file_fingerprint(layout.background(background.key)) if background.key else background.name
    libraries = library_fingerprint()
    code = [spec.code, libraries != spec.libraries and libraries, cell.recipe and cell.recipe.code]
    metrics = [own.code for own in spec.scoring.metrics.values()]
    key = digest(identity(cell), contents, block.start, code, spec.scoring.thresholds, metrics)
    return layout.cache / f"{key}.npz"


def _check_code(spec: FitSpec) -> None:
    check_unchanged(spec.fits, spec.files, (spec.code, scoring_code()))
