"""What a user can say about how files are read. Importing this must stay cheap."""

from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

from ccbench.errors import InputError, unknown
from ccbench.options import list_option, option

TRANSFORMS = ("auto", "none", "log-cpm", "log2", "logit", "ranks")
KINDS = ("auto", "counts", "intensities", "fractions", "percentages", "beta", "logs", "dosages")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Reading the files. Each of these overrides a guess."""

    kind: str = option("auto", "what the matrix's values are", choices=KINDS)
    transform: str = option(
        "auto", "applied first; auto normalises and logs counts and unlogged values", choices=TRANSFORMS
    )
    id_column: str | None = option(None, "the matrix's column of row IDs, by name or number", "COLUMN")
    sample_column: str | None = option(None, "the sheet's column of sample IDs, by name or number", "COLUMN")
    header_row: int | None = option(None, "the line of the matrix's header, from 1", "N", parse=int)
    sheet_header_row: int | None = option(None, "the line of the sheet's header", "N", parse=int)
    samples_in: str = option("auto", "where the matrix has its samples", choices=("auto", "columns", "rows"))
    decimal: str = option("auto", "the decimal mark", choices=("auto", "point", "comma"))
    missing: Any = list_option(
        "the matrix's codes for missing, such as 0 or -999; none if no other number is one", metavar="CODE"
    )
    sheet_missing: Any = list_option("the sheet's codes for missing", metavar="[COLUMN=]CODE")
    ignore: Any = list_option("rows or columns of the matrix that are not measurements")
    layer: str | None = option(None, "of AnnData, in place of X", "NAME")

    def __post_init__(self) -> None:
        for each in fields(ReadOptions):
            flag, value = each.metadata["flag"], getattr(self, each.name)
            if flag.choices:
                value = {".": "point", ",": "comma"}.get(str(value), str(value).lower())
                if value not in flag.choices:
                    raise InputError(unknown(each.name, value, flag.choices))
            elif flag.action == "extend":  # Python and YAML give numbers, or one item alone
                items = [value] if isinstance(value, str) or not hasattr(value, "__iter__") else value
                value = tuple(str(item) for item in items if item is not None)
            elif (
                flag.parse is int
                and value is not None
                and not (isinstance(value, Integral) and int(value) > 0)
            ):
                raise InputError(f"{each.name} must be a line's number, from 1; got {value!r}")
            object.__setattr__(self, each.name, value)


GUESS = ReadOptions()
