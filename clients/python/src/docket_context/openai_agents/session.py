from typing import cast

from agents import SessionSettings, TResponseInputItem
from typing_extensions import Self

from ..client import AsyncDocket
from ..errors import DocketError
from ..types import Message
from ._items import Item, to_items, to_message


class DocketSession:
    """Keeps an agent's conversation in a Docket session, as in `Runner.run(agent, text, session=session)`."""

    def __init__(
        self, client: AsyncDocket, session_id: str, *, session_settings: SessionSettings | None = None
    ) -> None:
        """Continues the Docket session that has this id. Use `start` to create a new one."""
        _assert_async(client)
        self._client = client
        self.session_id = session_id
        self.session_settings = session_settings

    @classmethod
    async def start(
        cls, client: AsyncDocket, *, title: str | None = None, session_settings: SessionSettings | None = None
    ) -> Self:
        """Creates a new Docket session."""
        _assert_async(client)
        session = await client.sessions.create(title=title)
        return cls(client, session["id"], session_settings=session_settings)

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        if limit is None and self.session_settings is not None:
            limit = self.session_settings.limit
        items = [item for message in await self._messages() for item in _items_for_a_model(message)]
        return cast(list[TResponseInputItem], items if limit is None else items[max(0, len(items) - limit) :])

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        if items:
            await self._client.sessions.append(self.session_id, [to_message(cast(Item, item)) for item in items])

    async def pop_item(self) -> TResponseInputItem | None:
        """Removes and returns the last item. Its message is erased permanently, which needs an owner's key."""
        messages = await self._messages()
        if not messages:
            return None
        *earlier, last = _items_for_a_model(messages[-1])
        await self._client.lineage.erase("message", messages[-1]["id"])
        await self.add_items(cast(list[TResponseInputItem], earlier))
        return cast(TResponseInputItem, last)

    async def clear_session(self) -> None:
        """Erases every message permanently, which needs an owner's key."""
        # The session itself is kept, because an erased one accepts no messages and the SDK keeps using the same id.
        for message in reversed(await self._messages()):
            await self._client.lineage.erase("message", message["id"])

    async def _messages(self) -> list[Message]:
        messages = self._client.sessions.messages(self.session_id, page_size=1000)
        return [message async for message in messages if not message["erased"]]


def _items_for_a_model(message: Message) -> list[Item]:
    # The SDK sends the history to a model that Docket does not know, and which may be remote.
    if message["localOnly"]:
        raise DocketError("remote_not_allowed", f"Message {message['id']} must stay on the server's machine")
    return to_items(message)


def _assert_async(client: object) -> None:
    if not isinstance(client, AsyncDocket):
        raise DocketError("invalid_input", "A DocketSession needs an AsyncDocket")
