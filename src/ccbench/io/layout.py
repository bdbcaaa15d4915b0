"""Finding the table in a file: its delimiter, its header and its rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from statistics import median_low

from ccbench.errors import InputError
from ccbench.io.annotation import is_id_name
from ccbench.io.cells import MISSING, is_number
from ccbench.io.lines import split, whole_rows

_DELIMITERS = "\t;, "  # in order of preference: a decimal comma can pass for a delimiter
GCT_VERSION = re.compile(r'"?#1\.[23]\b')
_METADATA = re.compile(rf'"?!|```|\s*$|{GCT_VERSION.pattern}')
_GEO_END = "!series_matrix_table_end"
_HEAD_LINES = 60
_HEAD_CHARACTERS = 2_000_000  # of very long lines, a few are enough
_MOST_COMMENTS = 10_000


@dataclass(frozen=True)
class Layout:
    """A table, of which only the head has been read."""

    delimiter: str
    preamble: list[str]  # the metadata of GEO or GCT
    header: list[str]  # one name per cell of a row; "" where the file gives none
    lacks_corner: bool  # the header is a cell short, as R writes it
    rows: Iterator[str]  # each with a tab between its cells, which may still be quoted


def read_layout(text: Iterable[str], header_row: int | None = None) -> Layout:
    """Find the header, unless `header_row` gives its line."""
    lines = iter(text)
    preamble = list(islice(lines, header_row - 1)) if header_row else []
    if not header_row:
        preamble, lines = read_metadata(lines)
    head = take_head(lines)
    plain = [line for line in head if not _is_comment(line)] or head
    delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(plain, candidate))
    width = _usual_width([split(line, delimiter) for line in plain])[0]
    lines = whole_rows(chain(head, lines), delimiter, width)
    head = take_head(lines)
    rows = [split(line, delimiter) for line in head]
    if not any(map(any, rows)):
        raise InputError("the file holds no table")
    width = _usual_width([row for row in rows if row and not _is_comment(row[0])] or rows)[0]
    at = 0 if header_row else _header_position(rows, width)
    header = [name[1:-1] if re.fullmatch("'.*'", name) else name for name in rows[at]]  # as deepTools quotes
    named = _extent(header)
    # Only a cell with something in it makes a row longer than the header: a delimiter at its end does not.
    lacks_corner = len(header) < width and any(len(row) == width and row[named] for row in rows[at + 1 :])
    header = [""] * lacks_corner + header[:named]
    least = len(header)
    header += [""] * (width - least)
    is_geo = any(line.lstrip('"').startswith("!Series_") for line in preamble)
    body = _even_rows(chain(head[at + 1 :], lines), delimiter, least, len(header), is_geo)
    return Layout(delimiter, preamble, header, lacks_corner, body)


def read_metadata(lines: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    """Part what GEO or GCT puts first from the lines that follow. GEO's cells may hold line breaks."""
    found: list[list[str]] = []
    is_open = False
    for line in lines:
        is_odd = line.count('"') % 2 == 1
        if is_open and not line.startswith("!"):
            found[-1].append(line)
            is_open ^= is_odd
        elif _METADATA.match(line) or (len(found) == 1 and GCT_VERSION.match(found[0][0])):
            found.append([line])
            is_open = is_odd
        else:
            return list(map("".join, found)), chain([line], lines)
    return list(map("".join, found)), lines


def take_head(lines: Iterator[str]) -> list[str]:
    """Enough lines to tell what a table holds."""
    head, count, size = [], 0, 0
    for line in islice(lines, _MOST_COMMENTS):
        head.append(line)
        if line.strip() and not _is_comment(line):
            count, size = count + 1, size + len(line)
        if count >= _HEAD_LINES or (count > 5 and size > _HEAD_CHARACTERS):
            break
    return head


def _is_comment(text: str) -> bool:
    return text.startswith(("#", '"#'))


def _even_rows(lines: Iterable[str], delimiter: str, least: int, width: int, is_geo: bool) -> Iterator[str]:
    """Account for every line: it is empty, a comment, a row of `least` to `width` cells, or an error."""
    filler = delimiter + ' "\n'
    for line in lines:
        if is_geo and _GEO_END in line[:30]:
            return
        if not line.lstrip(filler) or line.startswith("```"):
            continue
        # Most rows can be parted at every delimiter, which is far quicker than minding quotes.
        is_plain = '"' not in line or (least == width and '""' not in line)
        if is_plain and line.count(delimiter) == width - 1 and (delimiter == "\t" or "\t" not in line):
            yield line.rstrip("\n").replace(delimiter, "\t")
        elif len(cells := split(line, delimiter)) >= least and not any(cells[width:]):
            yield "\t".join(cells[:width]) + "\t" * (width - len(cells))
        elif not _is_comment(line):
            cause = "Is the file truncated?" if len(cells) < least else "Does a cell hold the delimiter?"
            raise InputError(
                f"the row that starts {cells[0][:40]!r} has {len(cells)} fields, and the header has {least}. "
                f"{cause} If the header was not found, give its line: --header-row or --sheet-header-row"
            )
    if is_geo:
        raise InputError(f"the file is truncated: {_GEO_END} is missing")


def _extent(row: list[str]) -> int:
    """The number of cells up to the last that holds something."""
    return max((position for position, cell in enumerate(row, 1) if cell), default=0)


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The commonest number of fields (the larger of a tie), and how many rows have it."""
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths.items(), key=lambda item: (item[1], item[0]), default=(0, 0))


def _regularity(lines: list[str], delimiter: str) -> float:
    """How many lines `delimiter` splits into the same number of fields, weighted by how telling that is."""
    if not any(delimiter in line for line in lines):
        return 0
    width = _usual_width([split(line, delimiter) for line in lines])[0]
    width, count = _usual_width([split(line, delimiter) for line in whole_rows(lines, delimiter, width)])
    if width < 2:
        return 0
    # Other text holds commas and spaces too, whereas a tab on most lines can only be a delimiter.
    return {"\t": len(lines), " ": count / 2}.get(delimiter, count)


def _header_position(rows: list[list[str]], width: int) -> int:
    """The first row that is about as full as those of the table, and no comment. Titles are emptier."""
    filled = [sum(map(bool, row)) for row in rows]
    table = [count for count, row in zip(filled, rows, strict=True) if count and not _is_comment(row[0])]
    usual = median_low(table[len(table) // 2 :] or [max(filled)])
    commented: list[int] = []
    for position, row in enumerate(rows):
        following = rows[position + 1] if position + 1 < len(rows) else []
        is_short = len(following) == width and any(following) and len(row) + 1 in (width, _extent(following))
        is_full = any(row) and (
            filled[position] + (is_short or not row[0]) >= usual or filled[position] > max(4, usual / 2)
        )
        if any(row) and _is_comment(row[0]):
            commented += [position] * (is_full and len(row) <= width)
        elif commented and any(row):
            # BED, PLINK and QIIME put a # before the header itself.
            with_ids = [at for at in commented if is_id_name(rows[at][0])]
            if is_full and _is_header(row, rows[position + 1 :], has_rival=bool(with_ids)):
                return position
            if is_full or with_ids:
                return (with_ids or commented[-1:])[0]
        elif is_full:
            return position
    if not commented:
        raise InputError("no header row was found; give its line: --header-row or --sheet-header-row")
    return commented[0]


def _is_header(row: list[str], below: list[list[str]], has_rival: bool) -> bool:
    """Whether a row holds names. A row of data has numbers, or words that come again below."""
    words = [(at, cell) for at, cell in enumerate(row) if cell not in MISSING and not is_number(cell)]
    if any(other[at : at + 1] == [cell] for at, cell in words for other in below):
        return False
    return not row[0] or any(map(is_id_name, row)) or not (has_rival or any(map(is_number, row)))
