import json
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.protocols import Validator

NOT_IN_A_NAME = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def first_violation(document: Any) -> str | None:
    """Describes the first schema violation by its place and rule, without the value, which can be very long."""
    if error := next(_validator().iter_errors(document), None):
        return f"{error.json_path} breaks the schema's rule '{error.validator}'"
    for message in document["messages"]:
        if any(NOT_IN_A_NAME.search(call["id"] + call["name"]) for call in message["toolCalls"]):
            return f"A tool call of message {message['seq']} has a control character in its id or name"
    return None


@cache
def _validator() -> Validator:
    schema = json.loads(files(__package__).joinpath("context-pack.schema.json").read_bytes())
    validator: Validator = validators.extend(Draft202012Validator, {"pattern": _pattern})(schema)  # type: ignore[no-untyped-call]
    return validator


def _pattern(_validator: Validator, pattern: str, value: Any, _schema: Any) -> Iterator[ValidationError]:
    # Each pattern is anchored. With re.search, Python's $ would accept a trailing newline.
    if isinstance(value, str) and not re.fullmatch(pattern, value):
        yield ValidationError("does not match")
