"""Parses and writes JSON by RFC 8785. Python's own parser accepts more, and keeps integers too large for a double."""

import json
import math
from hashlib import sha256
from typing import Any

import rfc8785

LARGEST_EXACT_INTEGER = 2**53 - 1


def parse(text: str | bytes) -> Any:
    """Parses JSON. Raises ValueError if the value has no canonical form."""
    decoded = text if isinstance(text, str) else text.decode()
    try:
        value = json.loads(
            decoded.removeprefix("\ufeff"),
            object_pairs_hook=_object,
            parse_int=_number,
            parse_float=_number,
            parse_constant=_number,
        )
        json.dumps(value, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise ValueError("a string has a lone surrogate") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return value


def canonical(value: Any) -> bytes:
    return rfc8785.dumps(value)


def without(fields: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in names}


def hash_of(value: Any) -> str:
    return sha256(canonical(value)).hexdigest()


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("an object has a key twice")
    return fields


def _number(text: str) -> int | float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError("a number is not finite")
    return int(number) if number.is_integer() and abs(number) <= LARGEST_EXACT_INTEGER else number
