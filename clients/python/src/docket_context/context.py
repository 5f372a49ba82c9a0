from typing_extensions import Unpack

from ._call import Call, path
from ._resource import Resource, Transport, operation, paged
from .types import Packet, PacketSummary, Task


class Context(Resource[Transport]):
    @operation
    def build(self, summary: str | None = None, **task: Unpack[Task]) -> Call[Packet]:
        """Builds a packet. Its `text` is what to send to the model."""
        return Call("POST", "/v1/packets", {"summary": summary, **task})

    @operation
    def get(self, id: str) -> Call[Packet]:
        return Call("GET", path("/v1/packets/{}", id))

    @paged
    def list(
        self,
        *,
        task_id: str | None = None,
        task_type: str | None = None,
        session_id: str | None = None,
        page_size: int | None = None,
    ) -> Call[PacketSummary]:
        query = {"task_id": task_id, "task_type": task_type, "session_id": session_id, "limit": page_size}
        return Call("GET", "/v1/packets", query)
