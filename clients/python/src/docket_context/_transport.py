"""Sends requests. This is the only code that differs between the blocking client and the asynchronous one."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import httpx

from ._call import Call
from .errors import DocketError


@dataclass(frozen=True)
class SyncTransport:
    http: httpx.Client
    headers: Mapping[str, str] = field(default_factory=dict)

    def send(self, call: Call[Any]) -> Any:
        with _connection_errors():
            return call.result(self.http.send(call.request(self.http, self.headers)))

    def items(self, call: Call[Any] | None) -> Iterator[Any]:
        while call:
            page = self.send(call)
            yield from page["items"]
            call = _next_page(call, page)


@dataclass(frozen=True)
class AsyncTransport:
    http: httpx.AsyncClient
    headers: Mapping[str, str] = field(default_factory=dict)

    async def send(self, call: Call[Any]) -> Any:
        with _connection_errors():
            return call.result(await self.http.send(call.request(self.http, self.headers)))

    async def items(self, call: Call[Any] | None) -> AsyncIterator[Any]:
        while call:
            page = await self.send(call)
            for item in page["items"]:
                yield item
            call = _next_page(call, page)


def _next_page(call: Call[Any], page: Mapping[str, Any]) -> Call[Any] | None:
    return replace(call, fields={**call.fields, "cursor": page["nextCursor"]}) if page["nextCursor"] else None


@contextmanager
def _connection_errors() -> Iterator[None]:
    try:
        yield
    except httpx.RequestError as error:
        raise DocketError(
            "connection_error",
            f"No answer from the server: {str(error) or type(error).__name__}",
            hint="A write may still have happened.",
        ) from error
