from typing_extensions import Unpack

from ._call import Call, path
from ._resource import Resource, Transport, operation, paged
from .types import Explanation, ModelCall, Packet, PacketComparison, PacketSummary, Redaction, Task


class Context(Resource[Transport]):
    @operation
    def build(self, summary: str | None = None, **task: Unpack[Task]) -> Call[Packet]:
        """Builds a packet for a task, and puts it on the ledger. Send the packet's `text` to the model."""
        return Call("POST", "/v1/packets", {"summary": summary, **task})

    @operation
    def get(self, id: str) -> Call[Packet]:
        """Returns a packet exactly as it was built."""
        return Call("GET", path("/v1/packets/{}", id))

    @operation
    def calls(self, id: str) -> Call[list[ModelCall]]:
        """Lists the model calls that a packet went out in, with their replies."""
        return Call("GET", path("/v1/packets/{}/calls", id))

    @operation
    def why(self, id: str, file: str) -> Call[Explanation]:
        """Explains why a file is in or out of a packet."""
        return Call("GET", path("/v1/packets/{}/why", id), {"path": file})

    @operation
    def diff(self, before: str, after: str) -> Call[PacketComparison]:
        """Compares two packets."""
        return Call("GET", path("/v1/packets/{}/diff/{}", before, after))

    @operation
    def redact(self, text: str, *, project: str | None = None) -> Call[Redaction]:
        """Masks secrets with the profile's key and rules. Nothing is stored."""
        return Call("POST", "/v1/redact", {"text": text, "project": project})

    @paged
    def list(
        self,
        *,
        task_id: str | None = None,
        task_type: str | None = None,
        session_id: str | None = None,
        query: str | None = None,
        page_size: int | None = None,
    ) -> Call[PacketSummary]:
        """Lists packets, newest first."""
        filters = {"task_id": task_id, "task_type": task_type, "session_id": session_id, "query": query}
        return Call("GET", "/v1/packets", {**filters, "limit": page_size})
