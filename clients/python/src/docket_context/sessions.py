from collections.abc import Sequence

from ._call import Call, path
from ._resource import Resource, Transport, operation, paged
from .types import ExportedPack, FoundMessage, ImportedSession, Message, NewMessage, Session, Time, TimelineEntry


class Sessions(Resource[Transport]):
    @operation
    def create(self, *, title: str | None = None, project: str | None = None) -> Call[Session]:
        """Starts a session."""
        return Call("POST", "/v1/sessions", {"title": title, "project": project})

    @operation
    def get(self, id: str) -> Call[Session]:
        """Returns a session, without its messages."""
        return Call("GET", path("/v1/sessions/{}", id))

    @operation
    def rename(self, id: str, title: str) -> Call[Session]:
        """Changes a session's title."""
        return Call("PATCH", path("/v1/sessions/{}", id), {"title": title})

    @operation
    def close(self, id: str) -> Call[Session]:
        """Closes a session, so that it accepts no more messages."""
        return Call("POST", path("/v1/sessions/{}/close", id))

    @operation
    def append(
        self, id: str, messages: Sequence[NewMessage], *, idempotency_key: str | None = None
    ) -> Call[list[Message]]:
        """Adds messages to a session, after redacting them.

        A repeated call with the same `idempotency_key` returns the first result and adds nothing.
        """
        body = {"messages": list(messages), "idempotency_key": idempotency_key}
        return Call("POST", path("/v1/sessions/{}/messages", id), body)

    @paged
    def messages(self, id: str, *, page_size: int | None = None) -> Call[Message]:
        """Lists a session's messages, oldest first."""
        return Call("GET", path("/v1/sessions/{}/messages", id), {"limit": page_size})

    @operation
    def search(
        self,
        query: str,
        *,
        session_id: str | None = None,
        project: str | None = None,
        tools: bool | None = None,
        limit: int | None = None,
    ) -> Call[list[FoundMessage]]:
        """Finds the messages that best match a query."""
        body = {"query": query, "session_id": session_id, "project": project, "tools": tools, "limit": limit}
        return Call("POST", "/v1/sessions/search", body)

    @paged
    def timeline(
        self, *, project: str | None = None, file: str | None = None, page_size: int | None = None
    ) -> Call[TimelineEntry]:
        """Summarises what each session asked, decided, changed and left open, most recent first."""
        return Call("GET", "/v1/sessions/timeline", {"project": project, "file": file, "limit": page_size})

    @operation
    def import_text(
        self, text: str, *, title: str | None = None, project: str | None = None
    ) -> Call[list[ImportedSession]]:
        """Imports a message list, an agent's transcript or the conversations.json of a data export."""
        return Call("POST", "/v1/sessions/import", {"text": text, "title": title, "project": project})

    @operation
    def export(
        self, id: str, *, since: Time | None = None, until: Time | None = None, last: int | None = None
    ) -> Call[ExportedPack]:
        """Exports a session as a context pack, which `packs.download` fetches."""
        return Call("POST", path("/v1/sessions/{}/context-packs", id), {"since": since, "until": until, "last": last})

    # This method must be last, because its name hides the built-in `list` from later annotations.
    @paged
    def list(self, *, project: str | None = None, page_size: int | None = None) -> Call[Session]:
        """Lists sessions, newest first."""
        return Call("GET", "/v1/sessions", {"project": project, "limit": page_size})
