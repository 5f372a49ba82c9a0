from ._call import Call, path
from ._resource import Resource, Transport, operation, paged
from .types import RunRecord, RunStatus, RunSummary, SessionEvent, Time


class History(Resource[Transport]):
    @operation
    def get(self, id: str) -> Call[RunRecord]:
        """Returns the record of a run."""
        return Call("GET", path("/v1/runs/{}", id))

    @paged
    def events(self, session_id: str, *, page_size: int | None = None) -> Call[SessionEvent]:
        """Lists a session's events, oldest first. `page_size` is a number of messages, not of events."""
        return Call("GET", path("/v1/sessions/{}/events", session_id), {"limit": page_size})

    @paged
    def list(
        self,
        *,
        kind: str | None = None,
        status: RunStatus | None = None,
        escalated: bool | None = None,
        session_id: str | None = None,
        since: Time | None = None,
        until: Time | None = None,
        page_size: int | None = None,
    ) -> Call[RunSummary]:
        """Lists runs, newest first."""
        filters = {"kind": kind, "status": status, "escalated": escalated, "session_id": session_id}
        return Call("GET", "/v1/runs", {**filters, "since": since, "until": until, "limit": page_size})
