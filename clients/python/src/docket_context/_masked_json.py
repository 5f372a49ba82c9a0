"""Reads JSON that was stored as text, and in which the server may have masked secrets."""

import json
import re
from typing import Any

from .errors import DocketError

_STRING_OR_MASKED_NUMBER = re.compile(r'"(?:[^"\\]|\\.)*"|([-+.\w]*\[REDACTED:[^\]"]*\][-+.\w]*)')


def to_json(value: object) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise DocketError("invalid_input", f"The value cannot be stored as JSON: {error}") from error


def from_masked_json(text: str, owner: str) -> Any:
    """Parses JSON that may contain placeholders. `owner` names the item or message in an error."""
    # A masked number leaves a placeholder without quotes, which is not JSON.
    quoted = _STRING_OR_MASKED_NUMBER.sub(lambda match: f'"{match[1]}"' if match[1] else match[0], text)
    try:
        return json.loads(quoted)
    except ValueError as error:
        raise DocketError("unexpected_response", f"{owner} is no longer JSON", hint="Erase it.") from error
