"""A method is written once and gives a Call. These decorators send it, and type the result by the kind of client."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import wraps
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from ._call import Call, Result
from ._transport import Awaiting, Blocking

Transport = TypeVar("Transport", Blocking, Awaiting)
Arguments = ParamSpec("Arguments")


class Resource(Generic[Transport]):
    def __init__(self, transport: Transport) -> None:
        self._transport: Transport = transport


class operation(Generic[Arguments, Result]):
    def __init__(self, describe: Callable[Concatenate[Any, Arguments], Call[Result]]) -> None:
        self._method = _sending(describe, "send")

    @overload
    def __get__(self, resource: Resource[Blocking], owner: type) -> Callable[Arguments, Result]: ...
    @overload
    def __get__(
        self, resource: Resource[Awaiting], owner: type
    ) -> Callable[Arguments, Coroutine[Any, Any, Result]]: ...
    def __get__(self, resource: object, owner: type) -> Any:
        return self._method if resource is None else MethodType(self._method, resource)


class paged(Generic[Arguments, Result]):
    """For a list: gives its items, and fetches each page when it is reached."""

    def __init__(self, describe: Callable[Concatenate[Any, Arguments], Call[Result]]) -> None:
        self._method = _sending(describe, "items")

    @overload
    def __get__(self, resource: Resource[Blocking], owner: type) -> Callable[Arguments, Iterator[Result]]: ...
    @overload
    def __get__(self, resource: Resource[Awaiting], owner: type) -> Callable[Arguments, AsyncIterator[Result]]: ...
    def __get__(self, resource: object, owner: type) -> Any:
        return self._method if resource is None else MethodType(self._method, resource)


def _sending(describe: Callable[..., Call[Any]], way: str) -> Callable[..., Any]:
    @wraps(describe)
    def method(resource: Resource[Any], /, *arguments: Any, **keywords: Any) -> Any:
        return getattr(resource._transport, way)(describe(resource, *arguments, **keywords))

    return method
