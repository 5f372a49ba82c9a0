from typing import Any, Literal

from typing_extensions import NotRequired, TypedDict

from .common import Speaker, Time, Trust


class Session(TypedDict):
    id: str
    title: str | None
    project: str | None
    messages: int
    createdAt: str
    updatedAt: str
    closedAt: str | None


class ImportedSession(Session):
    added: int
    notes: list[str]


class TimelineEntry(TypedDict):
    id: str
    title: str | None
    project: str | None
    startedAt: str
    endedAt: str
    asked: list[str]
    decided: list[str]
    changed: list[str]
    open: list[str]
    outcome: str | None
    trust: Trust
    messageIds: list[str]
    touched: NotRequired[Literal["read", "changed"]]


class SessionEvent(TypedDict):
    """An event in a session's history. Each kind has further fields, which the OpenAPI document lists."""

    kind: Literal["prompt", "files", "decision", "secret", "withheld", "compaction", "unfinished"]
    at: str
    message: int
    packetId: NotRequired[str]


class ToolCall(TypedDict):
    id: str
    name: str
    arguments: str


class NewMessage(TypedDict):
    role: Speaker
    content: str
    name: NotRequired[str | None]
    createdAt: NotRequired[Time]
    toolCalls: NotRequired[list[ToolCall]]
    toolCallId: NotRequired[str | None]
    usedSources: NotRequired[list[dict[str, Any]]]


class Message(TypedDict):
    id: str
    sessionId: str
    seq: int
    role: Speaker
    name: str | None
    content: str
    toolCalls: list[ToolCall]
    toolCallId: str | None
    usedSources: list[dict[str, Any]]
    trust: Trust
    createdAt: str
    localOnly: bool
    erased: bool


class FoundMessage(Message):
    score: float
    excerpt: str
    caveat: str | None


class PackSummary(TypedDict):
    id: str
    hash: str
    version: int
    sessionId: str
    messages: int
    partial: bool
    bytes: int
    createdAt: str


class ExportedPack(PackSummary):
    created: bool


class PackComparison(TypedDict):
    same: bool
    session: list[dict[str, Any]]
    added: list[dict[str, Any]]
    removed: list[dict[str, Any]]
    changed: list[dict[str, Any]]
    sources: dict[str, Any]
    packets: dict[str, Any]
