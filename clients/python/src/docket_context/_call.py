"""Builds requests and parses responses. This module does no I/O, so that both clients can share it."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, TypeVar
from urllib.parse import quote

import httpx

from .errors import DocketError

Result = TypeVar("Result")


@dataclass(frozen=True)
class Call(Generic[Result]):
    method: str
    path: str
    fields: Mapping[str, object] = field(default_factory=dict)
    """The query of a GET or DELETE, and otherwise the body. Names are in snake_case, and None omits a field."""
    as_text: bool = False

    def request(self, http: httpx.Client | httpx.AsyncClient, headers: Mapping[str, str]) -> httpx.Request:
        fields = {_camel_case(name): value for name, value in self.fields.items() if value is not None}
        try:
            body = json.dumps(fields, default=_iso_time, allow_nan=False)
            if self.method in ("GET", "DELETE"):
                query = {name: _query_text(value) for name, value in json.loads(body).items()}
                return http.build_request(self.method, self.path, params=query, headers=headers)
            headers = {**headers, "content-type": "application/json"}
            return http.build_request(self.method, self.path, content=body, headers=headers)
        except (TypeError, ValueError, httpx.InvalidURL) as error:
            raise DocketError("invalid_input", str(error)) from error

    def result(self, response: httpx.Response) -> Any:
        status = response.status_code
        try:
            if response.is_success:
                return response.text if self.as_text else response.json()
            problem = response.json()
            error = DocketError(
                problem["code"],
                problem["detail"],
                hint=problem.get("hint"),
                status=status,
                details=problem.get("details"),
                request_id=problem["requestId"],
            )
        except (KeyError, TypeError, ValueError):
            error = DocketError(
                "unexpected_response", f"The answer, of status {status}, is not Docket's", status=status
            )
        raise error


def path(template: str, *ids: str) -> str:
    """Replaces each `{}` in the template with an id, encoded as exactly one path segment."""
    for id in ids:
        # URL parsers resolve these segments even when they are percent-encoded, which would select another route.
        if id in ("", ".", ".."):
            raise DocketError("invalid_input", f"{id!r} is not an id")
    return template.format(*map(percent_encoded, ids))


def percent_encoded(text: str) -> str:
    try:
        return quote(text, safe="")
    except UnicodeEncodeError:
        raise DocketError("invalid_input", "A name or id has a lone surrogate") from None


def _query_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _camel_case(name: str) -> str:
    return re.sub("_([a-z])", lambda match: match[1].upper(), name)


def _iso_time(value: object) -> str:
    if not isinstance(value, datetime):
        raise TypeError(f"A value of type {type(value).__name__} cannot be sent as JSON")
    if value.utcoffset() is None:
        raise ValueError("A datetime needs a time zone")
    return value.isoformat(timespec="milliseconds")
