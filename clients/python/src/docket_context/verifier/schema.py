import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.protocols import Validator
from regress import Regex


def first_misfit(document: Any) -> str | None:
    """Names the place and the rule. The value is left out, since it can be a whole conversation."""
    error = next(_validator().iter_errors(document), None)
    return f"{error.json_path} breaks the schema's rule '{error.validator}'" if error else None


@cache
def _validator() -> Validator:
    schema = json.loads(files(__package__).joinpath("context-pack.schema.json").read_bytes())
    validator: Validator = validators.extend(Draft202012Validator, {"pattern": _pattern})(schema)  # type: ignore[no-untyped-call]
    return validator


def _pattern(_validator: Validator, pattern: str, value: Any, _schema: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not _compiled(pattern).find(value):
        yield ValidationError("does not match")


@cache
def _compiled(pattern: str) -> Regex:
    # The patterns are ECMAScript's. Python's re has no \p{...}, and its $ lets a final newline through.
    return Regex(pattern, "u")
