import re
from pathlib import Path
from typing import get_args, get_type_hints

import httpx
import pytest
from mypy import api as mypy
from typing_extensions import is_typeddict

from docket_context import types

ANSWERS = {
    "caller.describe": types.Caller,
    "context.build": types.Packet,
    "context.list": types.PacketSummary,
    "code.search": types.SearchResults,
    "code.outline": types.Outline,
    "code.references": types.References,
    "memory.block": types.Block,
    "memory.commit": types.Commit,
    "memory.forget": types.Forgotten,
    "memory.search": types.FoundItem,
    "sessions.get": types.Session,
    "sessions.search": types.FoundMessage,
    "sessions.export": types.ExportedPack,
}

USES = """
from collections.abc import AsyncIterator, Iterator
from typing_extensions import assert_type
from docket_context import AsyncDocket, Docket, types

async def use(blocking: Docket, awaiting: AsyncDocket) -> None:
    assert_type(blocking.profile("a").context.build("tea", max_tokens=500), types.Packet)
    assert_type(await awaiting.profile("a").context.build("tea"), types.Packet)
    assert_type(blocking.memory.items(), Iterator[types.Item])
    assert_type(awaiting.memory.items(), AsyncIterator[types.Item])
    assert_type(await awaiting.me(), types.Caller)
    blocking.context.build("tea", max_tokens="many")  # type: ignore[arg-type]
"""


@pytest.fixture(scope="module")
def operations(server):
    paths = httpx.get(f"{server.url}/openapi.json", trust_env=False).json()["paths"]
    return {operation["operationId"]: operation for methods in paths.values() for operation in methods.values()}


def assert_declared(declared, schema):
    """The server may have more fields than the client knows, but not fewer."""
    schema = schema.get("anyOf", [schema])[0]
    schema = schema.get("items", schema)
    for name, hint in get_type_hints(declared).items():
        assert name in schema["properties"]
        assert (name in declared.__required_keys__) == (name in schema["required"]), name
        for inner in filter(is_typeddict, (hint, *get_args(hint))):
            assert_declared(inner, schema["properties"][name])


@pytest.mark.parametrize("name", ANSWERS)
def test_answers_have_the_declared_fields(operations, name):
    responses = operations[name]["responses"]
    schema = (responses.get("200") or responses["201"])["content"]["application/json"]["schema"]
    assert_declared(ANSWERS[name], schema["properties"]["items"] if name.endswith(".list") else schema)


def test_the_server_knows_every_keyword_of_a_task(operations):
    fields = operations["context.build"]["requestBody"]["content"]["application/json"]["schema"]["properties"]
    assert set(get_type_hints(types.Task)) <= {re.sub("(?=[A-Z])", "_", name).lower() for name in fields}


def test_a_type_checker_tells_the_two_clients_apart(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1])
    monkeypatch.setenv("MYPYPATH", "src")
    report, errors, status = mypy.run(["--strict", "--config-file=", "-c", USES])
    assert status == 0, report + errors
