"""Reading a formula. It is the user's text, so nothing evaluates it as code.

Each word is first swapped for a name of our own. formulaic then expands the operators between terms, and
`_compile` follows what stands inside a transform's brackets.
"""

import ast
import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, transforms
from formulaic.errors import FormulaicError

from ccbench.data.coding import Term
from ccbench.data.labels import find_name
from ccbench.errors import InputError, unknown
from ccbench.io.cells import is_number
from ccbench.stats.linalg import Array

_TOKEN = re.compile(r"""`[^`]+`|"[^"]+"|'[^']+'|\d[\d.]*[eE][-+]\d+|[\w.]+|\*\*|\S""")
_OPERATORS = {"+", "-", "*", "/", ":", "^", "**", "(", ")"}
_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Pow: operator.pow, ast.USub: operator.neg, ast.UAdd: operator.pos,
}  # fmt: skip
_LONGEST = 5000  # characters
_MOST_CROSSINGS = 12  # each * may double the number of terms
_MOST_DEGREES = 20


def _poly(x: Array, degree: int = 1) -> Array:
    if len(np.unique(x)) <= degree:
        raise ValueError("it needs more distinct values than its degree")
    return transforms.poly(x, degree)


def _bs(x: Array, df: int = 3, degree: int = 3) -> Array:
    return np.column_stack(list(transforms.basis_spline(x, df=df, degree=degree).values()))


def _ns(x: Array, df: int = 3) -> Array:
    """A natural cubic spline with R's knots."""
    if not (knots := list(np.quantile(x, np.arange(1, df) / df))):
        return x
    return np.column_stack(list(transforms.natural_cubic_spline(x, knots=knots).values()))[:, 1:]


# Wrapped, so that no other argument of a library's function can be reached.
_TRANSFORMS: dict[str, Callable[..., Any]] = {
    "I": lambda x: x,
    "log": lambda x: np.log(x),
    "log2": lambda x: np.log2(x),
    "log10": lambda x: np.log10(x),
    "log1p": lambda x: np.log1p(x),
    "sqrt": lambda x: np.sqrt(x),
    "exp": lambda x: np.exp(x),
    "center": lambda x: transforms.center(x),
    "scale": lambda x: transforms.scale(x),
    "poly": _poly,
    "bs": _bs,
    "ns": _ns,
    "cr": _ns,
}
_AS_LEVELS = ("C", "factor", "as.factor", "relevel")


@dataclass(frozen=True)
class Variable:
    """A column, or a transform of columns."""

    columns: tuple[str, ...]
    compute: Callable[[pd.DataFrame], Any] | None = None  # None for a column as it is
    as_levels: bool = False
    reference: str | None = None


@dataclass
class Model:
    """Terms, and the variables that they name."""

    variables: dict[str, Variable] = field(default_factory=dict)
    terms: list[Term] = field(default_factory=list)

    def add_columns(self, names: Iterable[str]) -> None:
        for name in names:
            if (name,) not in self.terms:
                self.variables.setdefault(name, Variable((name,)))
                self.terms.append((name,))

    def columns(self, terms: Iterable[Term]) -> list[str]:
        """The sheet's columns that those terms read."""
        return list(dict.fromkeys(c for term in terms for name in term for c in self.variables[name].columns))

    def values(self, name: str, sheet: pd.DataFrame) -> pd.Series | Array:
        """A variable's values, from a sheet whose columns are typed."""
        variable = self.variables[name]
        if variable.compute is None:
            return sheet[variable.columns[0]]
        try:
            with np.errstate(all="ignore"):
                values = np.asarray(variable.compute(sheet), dtype=float).reshape(len(sheet), -1)
        except (TypeError, ValueError, np.linalg.LinAlgError) as error:
            reason = re.sub(r"^\S*\(\) ", "it ", str(error))
            raise InputError(f"{name} cannot be computed: {reason}") from None
        if (bad := ~np.isfinite(values).all(axis=1)).any():
            raise InputError(f"{name} is infinite or undefined for sample {sheet.index[bad][0]!r}")
        return values


def parse_formula(text: str, columns: Iterable[str]) -> Model:
    """The model of `~ a * b + log(c)`. It always has an intercept."""
    if not isinstance(text, str) or len(text) > _LONGEST:
        raise InputError(f"a formula is text of at most {_LONGEST:,} characters, such as '~ group + age'")
    tokens, columns = _TOKEN.findall(text.strip().removeprefix("~")), list(columns)
    if "|" in tokens:
        raise InputError("a formula has no random effects: name the column of subjects in --subject")
    if "~" in tokens:
        raise InputError("a formula starts with ~, since every gene is its outcome")
    variables: dict[str, Variable] = {}
    aliased: list[str] = []
    while tokens:
        token, is_power = tokens[0], aliased[-1:] in (["^"], ["**"])
        if is_power and token not in ("1", "2", "3"):
            raise InputError("outside I(), ^ crosses terms, and takes 2 or 3")
        if is_power or token in _OPERATORS or token in ("0", "1"):
            aliased.append(tokens.pop(0))
            continue
        name, variable = _take_variable(tokens, columns)
        if variables.setdefault(name, variable).as_levels != variable.as_levels:
            raise InputError(f"the formula has {name} both with and without C(); write it one way")
        aliased.append(f"v{list(variables).index(name)}")
    source = " ".join(aliased)
    if power := re.search(r"v(\d+) (\^|\*\*)", source):  # R would silently drop the power
        raise InputError(f"write a power as I({list(variables)[int(power[1])]}^2), or use poly()")
    if sum(token in ("*", "^", "**") for token in aliased) > _MOST_CROSSINGS:
        raise InputError(f"a formula may cross terms at most {_MOST_CROSSINGS} times")
    try:
        parsed = [[factor.expr for factor in term.factors] for term in Formula(source)]
    except FormulaicError, RecursionError:
        raise InputError(
            f"the formula {text!r} cannot be read. Join terms with +, * or :, and quote names with spaces"
        ) from None
    terms = [tuple(list(variables)[int(alias[1:])] for alias in term if alias[0] == "v") for term in parsed]
    return Model({n: v for n, v in variables.items() if any(n in t for t in terms)}, [t for t in terms if t])


def _word(token: str) -> str:
    if len(token) == 1 and not re.match(r"[\w.]", token):
        raise InputError(f"a formula cannot hold {token} here. Put a column's name in quotes if it has one")
    return token[1:-1] if token[0] in "`'\"" else token


def _column(token: str, columns: list[str]) -> str:
    try:
        return find_name(_word(token), columns)
    except InputError as error:
        advice = ". In a formula, put a name with spaces or signs in quotes"
        raise InputError(f"{error}{advice * _in_odd_name(token, columns)}") from None


def _in_odd_name(token: str, columns: list[str]) -> bool:
    return any(token in _TOKEN.findall(name) and token != name for name in columns)


def _take_variable(tokens: list[str], columns: list[str]) -> tuple[str, Variable]:
    """Remove a column's name or a whole transform from the front of `tokens`."""
    if tokens[1:2] != ["("] or (
        tokens[0] not in (*_TRANSFORMS, *_AS_LEVELS) and _in_odd_name(tokens[0], columns)
    ):
        name = _column(tokens.pop(0), columns)
        return name, Variable((name,))
    closed = np.flatnonzero(np.cumsum([(token == "(") - (token == ")") for token in tokens[1:]]) == 0)
    call = [tokens.pop(0) for _ in range(closed[0] + 2 if closed.size else len(tokens))]
    name = "".join(call).replace(",", ", ").replace("**", "^")
    source = " ".join(
        token.replace("^", "**") if token in _OPERATORS | {",", "="} else f"w{position}"
        for position, token in enumerate(call)
    )
    words = {f"w{position}": token for position, token in enumerate(call)}
    try:
        node = ast.parse(source, mode="eval").body
    except SyntaxError, RecursionError, MemoryError:
        raise InputError(f"{name} in the formula cannot be read") from None
    if call[0] in _AS_LEVELS:
        given = [token for token in call[2:-1] if token not in ("ref", "=", ",", "Treatment", "(", ")")]
        if len(given) not in (1, 2):
            raise InputError(f"{call[0]}() takes a column and, if you like, its reference level")
        column = _column(given[0], columns)
        return column, Variable((column,), None, True, _word(given[1]) if given[1:] else None)
    read: list[str] = []
    try:
        compute = _compile(node, words, columns, read)
    except RecursionError:
        raise InputError("a transform in the formula is too long") from None
    if not read:
        raise InputError(f"{name} in the formula names no column")
    return name, Variable(tuple(dict.fromkeys(read)), compute)


def _compile(
    node: ast.expr, words: dict[str, str], columns: list[str], read: list[str]
) -> Callable[[pd.DataFrame], Any]:
    """A function of the sheet. The columns that it reads are added to `read`."""

    def applied(function: Callable[..., Any], *nodes: ast.expr) -> Callable[[pd.DataFrame], Any]:
        parts = [_compile(each, words, columns, read) for each in nodes]
        return lambda sheet: function(*(part(sheet) for part in parts))

    def count(given: ast.expr) -> int:
        word = words[given.id] if isinstance(given, ast.Name) else ""
        if word not in map(str, range(1, _MOST_DEGREES + 1)):
            raise InputError(f"a transform's degree or df is a whole number from 1 to {_MOST_DEGREES}")
        return int(word)

    match node:
        case ast.Name(alias) if is_number(words[alias]):
            return lambda _: np.float64(words[alias])
        case ast.Name(alias):
            read.append(column := _column(words[alias], columns))
            return lambda sheet: _quantity(sheet[column])
        case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
            return applied(_ARITHMETIC[type(sign)], left, right)
        case ast.UnaryOp(sign, operand) if type(sign) in _ARITHMETIC:
            return applied(_ARITHMETIC[type(sign)], operand)
        case ast.Call(ast.Name(alias), [first, *rest], keywords) if all(each.arg for each in keywords):
            if (name := words[alias].removeprefix("np.")) not in _TRANSFORMS:
                raise InputError(unknown("transform", name, [*_TRANSFORMS, "C"]))
            counts = [count(each) for each in rest]
            named = {words[str(each.arg)]: count(each.value) for each in keywords}
            return applied(lambda x: np.asarray(_TRANSFORMS[name](x, *counts, **named)), first)
    raise InputError("inside a transform, a formula may hold columns, numbers, transforms and + - * / ^")


def _quantity(variable: pd.Series) -> Array:
    if variable.dtype != float:
        raise ValueError(f"{variable.name} holds labels, not numbers")
    return variable.to_numpy()
