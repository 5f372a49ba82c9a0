import asyncio
import json
import secrets
from datetime import datetime, timedelta, timezone

import pytest

from docket_context import AsyncDocket, Docket, DocketError, verify_pack


def fact(content):
    return {"op": "insert", "content": content, "confidence": 0.9}


def test_builds_a_packet_from_memory_without_its_secrets(owner):
    owner.memory.commit([fact("This team uses pnpm")])
    token = "ghp" + "_" + "aB3xK9" * 6
    packet = owner.context.build(f"Set up pnpm with {token}", task_id="set-up", max_tokens=500)
    assert "This team uses pnpm" in packet["text"]
    assert token not in packet["text"]
    assert packet["task"]["maxTokens"] == 500
    assert owner.context.get(packet["id"]) == packet
    owner.context.build("Something else")
    assert [found["id"] for found in owner.context.list(task_id="set-up")] == [packet["id"]]


def test_filters_and_forgets_facts(owner):
    owner.memory.commit([fact("Ana takes iron"), {**fact("Ana takes lithium"), "metadata": {"from_form": 7}}])
    [found] = owner.memory.search("Ana", metadata={"from_form": 7})
    assert owner.memory.forget("lithium")["items"] == [found["id"]]
    assert [item["content"] for item in owner.memory.items()] == ["Ana takes iron"]


def test_searches_outlines_and_finds_references_in_a_project(owner):
    assert owner.code.search("total", project="shop")["items"][0]["text"] == "def total():"
    assert [item["name"] for item in owner.code.outline("cart.py", project="shop")["items"]] == ["total", "pay"]
    first = owner.code.references("total", project="shop", limit=1)
    second = owner.code.references("total", project="shop", cursor=first["nextCursor"])
    assert (first["total"], first["items"][0]["line"], second["items"][0]["line"]) == (2, 6, 7)
    assert owner.context.get(first["packetId"])["text"] == first["text"]
    assert "def total" not in owner.context.build(project="shop", files=["cart.py:5-7"])["text"]


def test_an_owner_reviews_what_an_agent_commits(server, profile, owner):
    with Docket(server.url, key=server.key("agent", "--profile", profile)) as agent:
        good = agent.memory.commit([fact("Ana drinks tea")], message="Note her drink")
        bad = agent.memory.commit([fact("Ana drinks ink")])
        with pytest.raises(DocketError, match=r"^forbidden"):
            agent.memory.promote(good["id"])
    assert {commit["id"] for commit in owner.memory.log(status="quarantined")} == {good["id"], bad["id"]}
    owner.memory.promote(good["id"])
    assert owner.memory.reject(bad["id"])["status"] == "rejected"
    assert owner.memory.show(good["id"])["message"] == "Note her drink"
    [found] = owner.memory.search("drinks", tier="archival", limit=5)
    owner.memory.rollback(good["id"], dry_run=True)
    assert owner.memory.item(found["id"])["content"] == "Ana drinks tea"
    owner.memory.rollback(good["id"])
    assert list(owner.memory.items()) == []


def test_reads_blocks_now_and_in_the_past(owner):
    owner.memory.commit([{"op": "replace", "block": "mission", "content": "Ship the importer"}])
    assert owner.memory.block("mission") in owner.memory.blocks()
    assert owner.memory.block("mission")["content"] == "Ship the importer"
    past = datetime(2001, 1, 1, tzinfo=timezone(timedelta(hours=2)))
    assert owner.memory.block("mission", as_of=past)["content"] == ""


def test_imports_a_transcript_and_summarises_it(owner):
    text = '{"role": "user", "message": {"content": "We decided on three retries."}}'
    assert [owner.sessions.import_text(text, project="shop")[0]["added"] for _ in range(2)] == [1, 0]
    assert [entry["decided"] for entry in owner.sessions.timeline(project="shop")] == [["We decided on three retries."]]


def test_records_a_session_and_verifies_its_pack(server, profile, owner):
    id = owner.sessions.create(title="Draft")["id"]
    said_at = datetime(2020, 1, 1, 2, tzinfo=timezone(timedelta(hours=2)))
    messages = [{"role": "user", "content": "Größe 😀 \u2028 Tuesday", "createdAt": said_at}]
    first = owner.sessions.append(id, messages, idempotency_key="turn-1")
    assert owner.sessions.append(id, messages, idempotency_key="turn-1") == first
    assert first[0]["createdAt"] == "2020-01-01T00:00:00.000Z"
    assert owner.sessions.search("tuesday", session_id=id)[0]["content"] == messages[0]["content"]
    owner.sessions.rename(id, "Release day")
    assert owner.sessions.close(id)["closedAt"]
    assert list(owner.sessions.list()) == [owner.sessions.get(id)]

    pack = owner.sessions.export(id)
    assert (pack["created"], owner.sessions.export(id)["created"]) == (True, False)
    assert [found["id"] for found in owner.packs.list(session_id=id)] == [pack["id"]]
    key = server.command("ledger", "checkpoint", "--profile", profile)["publicKey"]
    text = owner.packs.download(pack["id"])
    assert verify_pack(text, key=key).problems == ()
    assert not verify_pack(text.replace("Tuesday", "Friday"), key=key)


def test_fetches_each_page_when_it_is_reached(owner):
    id = owner.sessions.create()["id"]
    owner.sessions.append(id, [{"role": "user", "content": "Hello"}] * 5)
    messages = owner.sessions.messages(id, page_size=2)
    assert next(messages)["seq"] == 1
    owner.sessions.append(id, [{"role": "user", "content": "Late"}])
    assert [message["seq"] for message in messages] == [2, 3, 4, 5, 6]


def test_the_async_client_serves_profiles_concurrently(server, service_key, profile):
    async def remember(client, name):
        await client.memory.commit([fact(f"{name} has locker {number}") for number in range(3)])
        with pytest.raises(DocketError, match=r"^not_found"):
            await client.sessions.get("last")
        return [item["content"].split()[0] async for item in client.memory.items(page_size=2)]

    async def main():
        async with AsyncDocket(server.url, key=service_key) as service:
            return await asyncio.gather(*(remember(service.profile(profile + name), name) for name in ("Ana", "Bo")))

    assert asyncio.run(main()) == [["Ana"] * 3, ["Bo"] * 3]


def test_gathers_edits_in_a_draft(owner):
    kept, dropped = owner.memory.begin(message="Drinks"), owner.memory.begin()
    owner.memory.stage(kept["id"], [{**fact("Ana drinks tea"), "tags": ["drink", "hot"], "metadata": {"cups": 2}}])
    owner.memory.stage(kept["id"], [fact("Ana eats rice")])
    owner.memory.cancel(dropped["id"])
    assert [draft["edits"] for draft in owner.memory.drafts()] == [2]
    assert owner.memory.finish(kept["id"])["status"] == "committed"
    [item] = owner.memory.items(tags=["drink", "hot"], metadata={"cups": 2})
    assert item["content"] == "Ana drinks tea"


def test_moves_memory_to_another_profile_and_erases_it(service, owner, profile):
    owner.memory.commit([fact("Ana drinks tea")])
    other = service.profile(f"{profile}-copy")
    other.memory.import_text(owner.memory.export())
    [item] = other.memory.items()
    assert other.lineage.erase("item", item["id"])["items"] == [item["id"]]
    assert list(other.memory.items()) == []
    assert other.ledger.verify(checkpoint=other.ledger.checkpoint())["ok"]


def test_runs_a_model_and_learns_from_the_conversation(owner, model):
    model.replies.append("Noted.")
    answer = owner.runner.ask("I live in Porto.", session_id=owner.sessions.create()["id"])
    assert answer["text"] == "Noted."
    assert owner.history.get(answer["runId"])["status"] == "done"
    model.replies.append(json.dumps({"facts": []}))
    assert owner.memory.learn(answer["sessionId"])["messages"] == 2
    assert "I live in Porto." in json.dumps(model.requests[-1])


def test_a_grant_with_a_secret_works_only_for_a_client_that_has_it(owner):
    action, secret = {"kind": "tool", "name": "refund", "risk": 5}, f"{secrets.token_hex(8)} +/%"
    grant = owner.guard.grant("tool:refund", secret=secret, uses=2)
    with pytest.raises(DocketError, match=r"^approval_required"):
        owner.guard.authorize(action)
    assert owner.with_grant_secret(secret).guard.authorize(action)["grantId"] == grant["id"]
    assert owner.guard.revoke_grant(grant["id"])["status"] == "revoked"
