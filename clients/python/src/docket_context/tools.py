from typing import Any

from ._call import Call, path
from ._resource import Resource, Transport, operation
from .types import ToolInfo, ToolResult


class Tools(Resource[Transport]):
    @operation
    def call(self, name: str, input: dict[str, Any] | None = None, *, project: str | None = None) -> Call[ToolResult]:
        """Calls a tool if the guard allows it, and otherwise raises `approval_required` or `blocked`."""
        return Call("POST", path("/v1/tools/{}", name), {"input": input, "project": project})

    @operation
    def list(self) -> Call[list[ToolInfo]]:
        """Lists the tools, with the schemas of their input."""
        return Call("GET", "/v1/tools")
