"""A method's options: the keyword-only parameters of its function, checked against their annotations."""

import inspect
from collections.abc import Mapping
from typing import Annotated, Any

from annotated_types import Ge, Interval

from ccbench.errors import InputError, unknown
from ccbench.methods.registry import lookup

Iterations = Annotated[int, Ge(1)]
Tolerance = Annotated[float, Interval(ge=0, lt=1)]
Level = Annotated[float, Interval(gt=0, le=1)]  # of significance


def option_parameters(name: str) -> dict[str, inspect.Parameter]:
    """Each option of a method, with its annotation and default."""
    method = lookup(name)
    parameters = inspect.signature(method.function()).parameters
    options = {key: value for key, value in parameters.items() if value.kind is value.KEYWORD_ONLY}
    for key, applies in {
        "moderated": method.two_step is not False,
        "genomic_control": method.gives_p,
    }.items():
        if applies:
            options[key] = inspect.Parameter(
                key, inspect.Parameter.KEYWORD_ONLY, default=False, annotation=bool
            )
    return options


def check_options(name: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options converted to their types (they may arrive as text), or name the one at fault."""
    if not options:
        return {}
    parameters = option_parameters(name)
    takes_any = inspect.getfullargspec(lookup(name).function()).varkw is not None  # as plug-ins may
    checked = dict(options)
    for key, value in options.items():
        if key not in parameters:
            if takes_any:
                continue
            raise InputError(unknown(f"{name} option", key, parameters))
        if type(value) is parameters[key].annotation:
            continue
        # pydantic is slow to import, and most fits do without it.
        from pydantic import PydanticUserError, TypeAdapter, ValidationError

        try:
            checked[key] = TypeAdapter(parameters[key].annotation).validate_python(value)
        except ValidationError as error:
            raise InputError(f"{name} option {key}={value!r}: {error.errors()[0]['msg']}") from None
        except PydanticUserError:
            raise InputError(
                f"{name} option {key}={value!r} cannot be converted to {parameters[key].annotation}. "
                "Remove that annotation, or use a built-in type"
            ) from None
    return checked
