"""Checks the client against the server's OpenAPI document, so that a new route fails here until it has a method."""

import inspect
import re
from functools import reduce
from typing import get_args, get_origin, get_type_hints

import httpx
import pytest
from typing_extensions import is_typeddict

from docket_context._resource import paged

# A method has the name of its operation in snake_case, except for these.
RENAMED = {
    "caller.describe": "me",
    "memory.import": "memory.import_text",
    "sessions.import": "sessions.import_text",
    "packs.get": "packs.download",
}
# These operations set and clear a browser's cookie, which a client with a key does not need.
FOR_BROWSERS = {"console.signIn", "console.signOut"}


def snake_case(name):
    return re.sub("(?=[A-Z])", "_", name).lower()


@pytest.fixture(scope="module")
def routes(server):
    paths = httpx.get(f"{server.url}/openapi.json", trust_env=False).json()["paths"]
    return {
        route["operationId"]: {**route, "place": (verb.upper(), re.sub(r"{\w+}", "x", path))}
        for path, verbs in paths.items()
        for verb, route in verbs.items()
        if route["operationId"] not in FOR_BROWSERS
    }


def method_of(client, name):
    words = RENAMED.get(name, snake_case(name)).split(".")
    return reduce(lambda holder, word: getattr(holder, word, None), words, client)


@pytest.fixture
def methods(routes, service):
    return [(route, method) for name, route in routes.items() if (method := method_of(service, name))]


def call_with_every_argument(method):
    describe = inspect.unwrap(method)
    arguments = {}
    for name, parameter in inspect.signature(describe).parameters.items():
        names = get_type_hints(get_args(parameter.annotation)[0]) if parameter.kind is parameter.VAR_KEYWORD else [name]
        arguments |= dict.fromkeys(names, "x")
    return describe(**arguments)


def test_every_route_has_a_method(routes, service):
    assert len(routes) > 80
    assert [name for name in routes if method_of(service, name) is None] == []


def test_each_method_sends_fields_that_its_route_takes(methods):
    for route, method in methods:
        call = call_with_every_argument(method)
        assert (call.method, call.path) == route["place"]
        query = {one["name"]: one["required"] for one in route["parameters"] if one.get("in") == "query"}
        body = route["requestBody"]["content"]["application/json"]["schema"] if "requestBody" in route else {}
        known = [*query, *body.get("properties", [])]
        required = [*filter(query.get, query), *body.get("required", [])]
        assert set(map(snake_case, required)) <= set(call.fields) <= set(map(snake_case, known)), route["operationId"]


def assert_declared(declared, schema, where):
    """Checks a declared type against a schema. The server may have more fields than the client, but not fewer."""
    schema = schema.get("anyOf", [schema])[0]
    schema = schema.get("items", schema)
    for name, hint in get_type_hints(declared).items():
        assert name in schema["properties"], where
        assert (name in declared.__required_keys__) == (name in schema["required"]), f"{where}.{name}"
        for inner in filter(is_typeddict, (hint, *get_args(hint))):
            assert_declared(inner, schema["properties"][name], f"{where}.{name}")


def test_each_answer_has_the_declared_fields(methods):
    for route, method in methods:
        [declared] = get_args(inspect.signature(method).return_annotation)
        assert (declared is str) == call_with_every_argument(method).as_text, route["operationId"]
        if declared is str:
            continue
        schema = (route["responses"].get("200") or route["responses"]["201"])["content"]["application/json"]["schema"]
        if isinstance(inspect.getattr_static(method.__self__, method.__name__), paged):
            schema = schema["properties"]["items"]["items"]
        assert (get_origin(declared) is list) == (schema.get("type") == "array"), route["operationId"]
        assert_declared((get_args(declared) or [declared])[0], schema, route["operationId"])
