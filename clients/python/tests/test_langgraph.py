import asyncio
import json
import secrets

import pytest
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.base import GetOp, PutOp
from langgraph.store.memory import InMemoryStore
from langsmith import tracing_context
from openai import DefaultHttpxClient, OpenAI
from typing_extensions import TypedDict

from docket_context import Docket, DocketError
from docket_context.langgraph import DocketStore


@pytest.fixture(autouse=True)
def _no_tracing():
    with tracing_context(enabled=False):
        yield


@pytest.fixture
def store(owner):
    return DocketStore(owner)


class Turn(TypedDict):
    user: str
    text: str


def test_a_graph_remembers_across_runs_and_keeps_users_apart(owner, model):
    def answer(turn: Turn, runtime: Runtime):
        namespace = ("memories", turn["user"])
        known = [found.value["text"] for found in runtime.store.search(namespace, query=turn["text"])]
        messages = [{"role": "system", "content": f"Known: {known}"}, {"role": "user", "content": turn["text"]}]
        reply = openai.chat.completions.create(model="scripted", messages=messages)
        runtime.store.put(namespace, reply.id, {"text": turn["text"]})
        return {"text": reply.choices[0].message.content}

    def graph():
        return StateGraph(Turn).add_node(answer).add_edge(START, "answer").compile(store=DocketStore(owner))

    model.replies += ["Noted.", "Green.", "I do not know."]
    with OpenAI(
        base_url=model.url, api_key=secrets.token_hex(8), http_client=DefaultHttpxClient(trust_env=False)
    ) as openai:
        graph().invoke({"user": "ana", "text": "I drink green tea"})
        assert asyncio.run(graph().ainvoke({"user": "ana", "text": "Which tea?"}))["text"] == "Green."
        graph().invoke({"user": "bo", "text": "Which tea?"})
    assert [request["messages"][0]["content"] for request in model.requests[1:]] == [
        "Known: ['I drink green tea']",
        "Known: []",
    ]


def test_returns_the_same_results_as_the_langgraph_in_memory_store(store):
    def use(store):
        store.put(("shop", "ana", "notes"), "a", {"n": 1, "who": {"name": "Ana"}, "tags": ["x", "y"]})
        store.put(("shop", "anabela"), "a", {"n": 5})
        store.put(("shop", "anabela"), "A", {"n": 5})
        store.put(("shop", "anabela"), "A", {"n": 5})
        store.put(("shop", "anabela"), "a", {"n": -5})
        store.put(("blog", "notes"), "é 1", {"n": 2, "text": 'Olá\n"🙂"'})
        store.put(("shop", "ana", "notes"), "gone", {})
        store.delete(("shop", "ana", "notes"), "gone")
        store.delete(("shop", "anabela"), "never there")
        filters = [
            None,
            {"n": 5},
            {"n": "5"},
            {"n": {"$gte": 1, "$lt": 5}},
            {"n": {"$ne": 1}},
            {"who": {"name": "Ana"}},
            {"tags": ["x", "y"]},
        ]
        listings = [{}, {"prefix": ("shop", "*")}, {"suffix": ("notes",)}, {"max_depth": 1}, {"offset": 1, "limit": 1}]
        return [
            store.get(("blog", "notes"), "a"),
            store.batch([PutOp(("blog", "notes"), "b", {"n": 0}), GetOp(("blog", "notes"), "b")]),
            store.get(("blog", "notes"), "é 1").value,
            len(store.search((), offset=1, limit=2)),
            *(store.list_namespaces(**listing) for listing in listings),
            *(
                {(found.namespace, found.key): found.value for found in store.search(prefix, filter=filter)}
                for prefix in [(), ("shop",), ("shop", "ana")]
                for filter in filters
            ),
        ]

    assert use(store) == use(InMemoryStore())


def test_ranks_a_query_and_leaves_out_what_is_not_indexed(store):
    async def use():
        await store.aput(("notes",), "both", {"text": "green tea", "cups": 1})
        await store.aput(("notes",), "one", {"text": "black tea", "cups": 2})
        await store.aput(("notes",), "hidden", {"text": "green tea"}, index=False)
        return await store.asearch(("notes",), query="green tea")

    first, second = asyncio.run(use())
    assert (first.key, second.key) == ("both", "one")
    assert first.score > second.score
    assert [found.key for found in store.search(("notes",), query="tea", filter={"cups": {"$gt": 1}})] == ["one"]
    assert store.get(("notes",), "hidden").value == {"text": "green tea"}


def test_raises_when_a_search_exceeds_the_match_limit(store, owner):
    store.put(("notes",), "first", {"text": "tea"})
    [item] = owner.memory.items()
    copies = [{**item["metadata"], "langgraphEntry": at} for at in range(1000)]
    owner.memory.commit(
        [
            {
                "op": "insert",
                "content": json.dumps({"text": f"tea {at}"}),
                "namespace": item["namespace"],
                "metadata": metadata,
            }
            for at, metadata in enumerate(copies)
        ]
    )
    assert len(store.search(("notes",), query="tea")) == 10
    with pytest.raises(DocketError, match=r"^limit_exceeded"):
        store.search(("notes",), query="tea", filter={"text": "coffee"})


def test_masks_secrets_and_still_returns_json(store):
    store.put(("logins",), "db", {"password": int("7305" * 3), "note": "ghp" + "_" + "aB3xK9" * 6, "port": 5432})
    value = store.get(("logins",), "db").value
    assert (value["password"][:10], value["note"][:10], value["port"]) == ("[REDACTED:", "[REDACTED:", 5432)


def test_only_entries_in_the_global_namespace_are_included_in_every_packet(store, owner):
    store.put(("notes",), "a", {"text": "Ana drinks green tea"})
    DocketStore(owner, memory_namespace="global").put(("notes",), "a", {"text": "Ana drinks black tea"})
    text = owner.context.build("Which tea does Ana drink?")["text"]
    assert ("black tea" in text, "green tea" in text) == (True, False)
    assert "green tea" in owner.context.build("Which tea does Ana drink?", task_id="langgraph")["text"]


def test_an_agents_write_waits_for_review(server, profile, owner):
    with Docket(server.url, key=server.key("agent", "--profile", profile)) as agent:
        with pytest.raises(DocketError, match=r"^approval_required"):
            DocketStore(agent).put(("notes",), "a", {"text": "Ana drinks ink"})
        waiting = []
        store = DocketStore(agent, on_review=waiting.append)
        store.put(("notes",), "b", {"text": "Ana drinks tea"})
        assert store.get(("notes",), "b") is None
        owner.memory.promote(waiting[0]["id"])
        assert [found.key for found in store.search(("notes",))] == ["b"]


def test_errors_explain_values_and_filters_that_are_not_supported(store):
    with pytest.raises(DocketError, match="cannot be stored as JSON"):
        store.put(("notes",), "a", {"tags": {"x"}})
    store.put(("notes",), "a", {"n": 1})
    with pytest.raises(DocketError, match=r"cannot use \$in"):
        store.search(("notes",), filter={"n": {"$in": [1]}})
