"""Finds the docstring below each field of a model.

pydantic can do this, but it parses each class as it is defined, which would slow every command down.
"""

import ast
import inspect
from functools import cache
from itertools import pairwise


@cache
def of_fields(model: type) -> dict[str, str]:
    """Return the descriptions of the fields that this class itself declares."""
    (body,) = (it.body for it in ast.parse(inspect.getsource(model)).body if isinstance(it, ast.ClassDef))
    found = {}
    for field, following in pairwise(body):
        match field, following:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = inspect.cleandoc(text)
    return found
