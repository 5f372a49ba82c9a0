from pathlib import Path

from mypy import api as mypy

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


def test_a_type_checker_tells_the_two_clients_apart(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1])
    monkeypatch.setenv("MYPYPATH", "src")
    report, errors, status = mypy.run(["--strict", "--config-file=", "-c", USES])
    assert status == 0, report + errors
