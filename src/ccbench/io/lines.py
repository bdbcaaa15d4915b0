"""Opening a delimited file or a spreadsheet, and parting its lines into cells."""

import csv
import gzip
import io
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ccbench.errors import InputError
from ccbench.io.cells import cell_text

_SPREADSHEETS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_MOST_LINES_IN_A_CELL = 100

csv.field_size_limit(2**31 - 1)  # featureCounts repeats its whole command in a comment


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open a UTF-8 file, gzipped or not, or a workbook's first table. Errors inside get the file's name."""
    suffix = path.suffix.lower()
    try:
        if suffix in _SPREADSHEETS:
            yield _sheet_as_text(path)
        else:
            with (gzip.open if suffix in (".gz", ".bgz") else open)(path, "rt", encoding="utf-8-sig") as text:
                yield text
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8, and name it .gz if gzipped") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: the file is truncated or damaged ({error})") from None
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def _sheet_as_text(path: Path) -> TextIO:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
            sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
            sheet = next((each for each in sheets if min(each.width, each.height) > 1), None)  # not a cover
    except CalamineError as error:
        raise InputError(f"the workbook is truncated or damaged ({error})") from None
    text = io.StringIO()
    if sheet and sheet.start:
        text.write("\n" * sheet.start[0])  # so that lines are numbered as the rows are
        rows = (map(cell_text, row) for row in sheet.to_python())
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    text.seek(0)
    return text


def split(line: str, delimiter: str) -> list[str]:
    """A row's cells, without quotes or stray spaces. A quote that is never closed is passed over."""
    line = line.replace("\n", " ").strip(" ")
    if line.count('"') % 2 or '"' not in line:
        return [unquoted(cell) for cell in line.split(None if delimiter == " " else delimiter)]
    [cells] = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    return [" ".join(cell.split()) for cell in cells]


def unquoted(cell: str) -> str:
    cell = cell.strip()
    return " ".join((cell[1:].removesuffix('"') if cell.startswith('"') else cell).split())


def whole_rows(lines: Iterable[str], delimiter: str, width: int) -> Iterator[str]:
    """Join the lines of a row whose quoted cell holds line breaks.

    A quote that would swallow another row of about `width` cells is a stray one, and joins nothing.
    """
    source, waiting = iter(lines), deque[str]()
    while line := waiting.popleft() if waiting else next(source, ""):
        parts, is_open = [line], '"' in line and line.count('"') % 2 == 1
        while is_open and len(parts) < _MOST_LINES_IN_A_CELL:
            if not (following := waiting.popleft() if waiting else next(source, "")):
                break
            parts.append(following)
            is_open ^= following.count('"') % 2 == 1
            if sum(part.count(delimiter) >= width - 1 for part in parts) > 1:
                is_open = True
                break
        if is_open:
            waiting.extendleft(reversed(parts[1:]))
        yield line if is_open else "".join(parts)
