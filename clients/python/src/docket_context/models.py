from ._call import Call
from ._resource import Resource, Transport, operation
from .types import ModelInfo, Packet, Privacy, Reply


class Models(Resource[Transport]):
    @operation
    def complete(
        self,
        packet: Packet | dict[str, str] | str,
        *,
        role: str | None = None,
        append: bool | None = None,
        task_type: str | None = None,
        privacy: Privacy | None = None,
    ) -> Call[Reply]:
        """Sends a packet, or `{"id": ...}`, to a model. A plain string is refused unless its task type is observed."""
        body = {"packet": packet, "role": role, "append": append, "task_type": task_type, "privacy": privacy}
        return Call("POST", "/v1/completions", body)

    @operation
    def list(self) -> Call[list[ModelInfo]]:
        """Lists the configured models, with the roles that each serves."""
        return Call("GET", "/v1/models")
