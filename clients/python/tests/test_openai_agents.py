import asyncio
import base64
import json
import secrets

import pytest
from agents import (
    Agent,
    OpenAIResponsesModel,
    Runner,
    Session,
    SessionSettings,
    SQLiteSession,
    function_tool,
    set_trace_processors,
    set_tracing_disabled,
)
from openai import AsyncOpenAI, DefaultAsyncHttpxClient

from docket_context import AsyncDocket, DocketError
from docket_context.openai_agents import DocketSession

set_tracing_disabled(True)
set_trace_processors([])


def reply(text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}


def user_message(text):
    return {"role": "user", "content": text}


@function_tool
def order_status(number: int) -> str:
    return f"Order {number} left Braga today"


async def run_agent(model, session, *prompts):
    http = DefaultAsyncHttpxClient(trust_env=False)
    async with AsyncOpenAI(base_url=model.url, api_key=secrets.token_hex(8), http_client=http) as openai:
        agent = Agent(name="Support", tools=[order_status], model=OpenAIResponsesModel("scripted", openai))
        return [(await Runner.run(agent, prompt, session=session)).final_output for prompt in prompts]


@pytest.fixture
def in_session(server, service_key, profile):
    def run(work, key=service_key):
        async def main():
            async with AsyncDocket(server.url, key=key) as service:
                return await work(await DocketSession.start(service.profile(profile)))

        return asyncio.run(main())

    return run


def test_the_model_gets_the_same_history_as_from_the_sdks_own_session(in_session, model, owner):
    encrypted = "gAAAAAB" + base64.urlsafe_b64encode(bytes(range(256)) * 20).decode()
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": encrypted}
    call = {
        "type": "function_call",
        "id": "fc_1",
        "call_id": "call_1",
        "name": "order_status",
        "arguments": '{"number": 7}',
    }
    script = [[reasoning, call], [reply("It left Braga.")], [{**reply("Tomorrow."), "id": "msg_2"}]]
    model.replies += script * 2

    async def work(session):
        assert isinstance(session, Session)
        for one in (session, SQLiteSession("reference")):
            assert await run_agent(model, one, "Where is my kettle?", "And when?") == ["It left Braga.", "Tomorrow."]
        return session.session_id

    id = in_session(work)
    assert len(model.requests[2]["input"]) == 6
    assert model.requests[:3] == model.requests[3:]
    result = list(owner.sessions.messages(id))[3]
    assert (result["name"], result["content"], result["trust"]) == (
        "order_status",
        "Order 7 left Braga today",
        "external",
    )
    assert "Where is my kettle?" in owner.context.build("What did I ask about my kettle?")["text"]


def test_a_secret_is_not_stored_or_sent_again(in_session, model, server, profile):
    token = "ghp" + "_" + "aB3xK9" * 6
    model.replies += [[reply("Thanks.")], [reply("Done.")]]
    in_session(
        lambda session: run_agent(model, session, f"Use {token}", "Go on"), server.key("agent", "--prefix", profile)
    )
    history = json.dumps(model.requests[1])
    assert token not in history
    assert "Use [REDACTED:github-token" in history


def test_returns_items_of_every_shape_unchanged(in_session):
    image = {"type": "input_image", "detail": "auto", "image_url": "data:image/png;base64," + "AAAA" * 2000}
    text = {"type": "input_text", "text": "Olá 🙂"}
    items = [
        user_message(""),
        {"role": "developer", "content": "Be brief"},
        user_message([text, text]),
        user_message([text, image]),
        user_message([{**image, "image_url": "https://shop.example/a.png"}, text]),
        {**reply(""), "content": [{"type": "refusal", "refusal": "No"}]},
        {"type": "function_call_output", "call_id": "call_1", "output": [image]},
        {"type": "web_search_call", "id": "ws_1", "status": "completed"},
        {"id": "msg_9"},
    ]

    async def work(session):
        await session.add_items(items)
        await session.add_items([])
        assert await session.get_items() == items
        assert [await session.get_items(limit) for limit in (0, 2, 99)] == [[], items[-2:], items]
        session.session_settings = SessionSettings(limit=1)
        assert await session.get_items() == items[-1:]

    in_session(work)


def test_pops_and_clears_by_erasing(in_session, owner):
    async def work(session):
        await session.add_items([user_message("Tea"), reply("Milk?"), user_message("Sugar")])
        assert [await session.pop_item(), await session.pop_item()] == [user_message("Sugar"), reply("Milk?")]
        assert await session.get_items() == [user_message("Tea")]
        await session.clear_session()
        assert await session.pop_item() is None
        await session.add_items([user_message("Coffee")])
        assert await session.get_items() == [user_message("Coffee")]

    in_session(work)
    assert [found["content"] for found in owner.sessions.search("tea milk sugar coffee")] == ["Coffee"]


def test_refuses_to_return_a_local_only_message(in_session, owner):
    async def work(session):
        packet = owner.context.build("Payroll", task_type="security.audit")
        sources = [{"type": "packet", "id": packet["id"]}]
        owner.sessions.append(session.session_id, [{"role": "assistant", "content": "Paid", "usedSources": sources}])
        with pytest.raises(DocketError, match=r"^remote_not_allowed"):
            await session.get_items()

    in_session(work)


def test_rejects_a_blocking_client_with_a_clear_error(owner):
    with pytest.raises(DocketError, match="needs an AsyncDocket"):
        DocketSession(owner, "any")
