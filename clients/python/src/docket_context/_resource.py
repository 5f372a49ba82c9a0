"""Lets the blocking and asynchronous clients share their methods.

Each method returns a Call that describes a request. These decorators send the Call, and give the result the right type
for the kind of client.
"""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import wraps
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from ._call import Call, Result
from ._transport import AsyncTransport, SyncTransport

Transport = TypeVar("Transport", SyncTransport, AsyncTransport)
Arguments = ParamSpec("Arguments")


class Resource(Generic[Transport]):
    def __init__(self, transport: Transport) -> None:
        self._transport: Transport = transport


class operation(Generic[Arguments, Result]):
    def __init__(self, describe: Callable[Concatenate[Any, Arguments], Call[Result]]) -> None:
        self._method = _sending_method(describe, "send")

    @overload
    def __get__(self, resource: Resource[SyncTransport], owner: type) -> Callable[Arguments, Result]: ...
    @overload
    def __get__(
        self, resource: Resource[AsyncTransport], owner: type
    ) -> Callable[Arguments, Coroutine[Any, Any, Result]]: ...
    def __get__(self, resource: object, owner: type) -> Any:
        return self._method if resource is None else MethodType(self._method, resource)


class paged(Generic[Arguments, Result]):
    """Decorates a method that lists items. It returns an iterator, which fetches each page when it is reached."""

    def __init__(self, describe: Callable[Concatenate[Any, Arguments], Call[Result]]) -> None:
        self._method = _sending_method(describe, "items")

    @overload
    def __get__(self, resource: Resource[SyncTransport], owner: type) -> Callable[Arguments, Iterator[Result]]: ...
    @overload
    def __get__(
        self, resource: Resource[AsyncTransport], owner: type
    ) -> Callable[Arguments, AsyncIterator[Result]]: ...
    def __get__(self, resource: object, owner: type) -> Any:
        return self._method if resource is None else MethodType(self._method, resource)


def _sending_method(describe: Callable[..., Call[Any]], transport_method: str) -> Callable[..., Any]:
    @wraps(describe)
    def method(resource: Resource[Any], /, *arguments: Any, **keywords: Any) -> Any:
        return getattr(resource._transport, transport_method)(describe(resource, *arguments, **keywords))

    return method
