"""Telling a matrix's ID and annotation columns from its columns of values."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ccbench.errors import InputError, unknown
from ccbench.io.cells import MISSING, is_number
from ccbench.io.options import ReadOptions

_ID = re.compile(
    r"[fipg]?id|id_ref|name|symbol|entrez.*|ensembl.*|(gene|probe|probe_?set|feature|transcript|target"
    r"|phenotype|sample|ncbi_?gene|protein|marker|snp|variant|otu)_?(id|name|symbol)?s?"
)
_POSITION = re.compile(
    r"chr|chrom|chromosome(_name)?|seqnames?|(gene_|chrom)?(start|end|stop)(_position)?|pos|position|coord"
)
_OTHER = (
    r"strand|(gene_|transcript_|effective_|eff_?)?length|width|gc_content|mapinfo|tss|description"
    r"|total|sum|mean|average|base_?mean|ave_?expr|log2?_?f(old)?_?c(hange)?|p_?val(ue)?|padj|fdr"
)
_DETECTION = re.compile(r"detection[ ._]?p", re.IGNORECASE)  # Illumina puts a p-value beside each sample
_MEANT_AS_NUMBER = re.compile(r"[-+−(]?[\d.,\s']+[-)%]?|[-+]?inf(inity)?", re.IGNORECASE)


class Roles(NamedTuple):
    """Columns, by position. One with a name such as Start is in both lists, since it may be a sample."""

    ids: list[int]  # one column; three for a BED file without names; none if the rows are to be numbered
    numbers: list[int]
    annotation: list[int]


def _plain(name: str) -> str:
    return re.sub(r"[\s.-]+", "_", name.strip("#' ").lower())


def is_id_name(name: str) -> bool:
    """Whether a heading is one that comes first in a table."""
    return bool(_ID.fullmatch(_plain(name)) or _POSITION.fullmatch(_plain(name)))


def describes_features(name: str) -> bool:
    return bool(_POSITION.fullmatch(_plain(name)) or re.fullmatch(_OTHER, _plain(name)))


def counts_rows(cells: Sequence[str]) -> bool:
    """Whether a column is 0, 1, 2... or 1, 2, 3..."""
    return any(all(cell == str(at) for at, cell in enumerate(cells, start)) for start in (0, 1))


def find_column(wanted: str | int, names: Sequence[str]) -> int:
    """The position of a column that is given by its name, in any letter case, or by its number from 1."""
    for spell in (str, lambda name: str(name).lstrip("#").casefold()):
        if spell(wanted) in (spelled := list(map(spell, names))):
            return spelled.index(spell(wanted))
    if not str(wanted).isdecimal() or not 1 <= int(wanted) <= len(names):
        raise InputError(unknown("column", wanted, filter(None, names)))
    return int(wanted) - 1


def column_roles(
    names: Sequence[str], head: Mapping[int, Sequence[str]], asked: ReadOptions, known: Collection[int] = ()
) -> Roles:
    """Go by the columns' names and first cells. Those not in `head` hold numbers; `known` are annotation."""
    words = {at for at, cells in head.items() if _holds_words(cells, asked.missing)}
    ids = _id_columns(names, head, words, asked.id_column)
    named = {*words, *ids, *known}
    left_out = {at for at, name in enumerate(names) if name in asked.ignore or _DETECTION.search(name)}
    blank = {at for at, cells in head.items() if not names[at] and not any(cells)}
    if ids and 0 not in ids and (not names[0] or counts_rows(head[0])):
        named.add(0)
    numbers = [at for at in range(len(names)) if at not in named and at not in left_out]
    # Names count only at either edge of the table: in the middle, POS or Sum is a sample or a gene.
    for inwards in (numbers, reversed(numbers)):
        for at in (at for at in inwards if at not in blank):
            if not is_id_name(names[at]) and not describes_features(names[at]):
                break
            named.add(at)
    return Roles(ids, numbers, sorted(named - left_out - blank - set(ids if len(ids) == 1 else ())))


def _holds_words(cells: Sequence[str], missing: Sequence[str]) -> bool:
    """A few words among numbers are errors, not annotation."""
    if len(cells) and is_number(cells[0]) and is_number(cells[-1]):
        return False
    present = [cell for cell in cells if cell not in MISSING and cell not in missing]
    words = sum(not is_number(cell) and not _MEANT_AS_NUMBER.fullmatch(cell) for cell in present)
    return words > 0.9 * len(present)


def _id_columns(
    names: Sequence[str], head: Mapping[int, Sequence[str]], words: set[int], wanted: str | None
) -> list[int]:
    if wanted is not None:
        return [] if wanted == "none" and wanted not in names else [find_column(wanted, names)]
    first = next((at for at, cells in head.items() if names[at] or any(cells)), 0)
    with_id_name = [at for at in head if _ID.fullmatch(_plain(names[at]))]
    candidates = sorted({*words, *with_id_name})
    if len(names) > first + 4 and all(_POSITION.fullmatch(_plain(name)) for name in names[first : first + 3]):
        return [first + 3] if first + 3 in candidates else [first, first + 1, first + 2]  # BED
    if _plain(names[first]) == "fid" and _plain(names[min(first + 1, len(names) - 1)]) == "iid":
        return [first + 1]  # PLINK
    if _plain(names[first]) == "id" and counts_rows(head[first]) and with_id_name[1:]:
        return with_id_name[1:2]  # GTEx numbers the rows of its GCT files
    if candidates and (first in candidates or counts_rows(head[first]) or names[first]):
        ranks = {
            at: (describes_features(names[at]), at != first, at not in with_id_name) for at in candidates
        }
        return [min(ranks, key=ranks.__getitem__)]
    if names[first] and any(is_number(cell) and not cell.isdigit() for cell in head[first]):
        raise InputError(
            f"the first column, {names[first]!r}, holds values; it should hold each row's ID. "
            "Give --id-column, or --id-column none to number the rows"
        )
    return [first]
