from typing import Any

from typing_extensions import TypedDict

from .common import Trust


class ModelInfo(TypedDict):
    name: str
    model: str
    remote: bool
    roles: list[str]


class Reply(TypedDict):
    text: str
    usage: dict[str, Any]
    toolCalls: list[dict[str, Any]]
    truncated: bool
    trust: Trust
    model: str
    callId: str
    packetId: str
    messageId: str | None
