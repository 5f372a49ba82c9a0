from typing import Literal

from typing_extensions import TypedDict

from .context import Privacy


class PageOptions(TypedDict, total=False):
    limit: int | None
    cursor: str | None
    privacy: Privacy
    local: bool
    session_id: str


class ScopedPageOptions(PageOptions, total=False):
    include: list[str]
    exclude: list[str]


class _Page(TypedDict):
    nextCursor: str | None
    notes: list[str]
    packetId: str
    text: str


class Definition(TypedDict):
    path: str
    startLine: int
    endLine: int
    symbol: str


class SearchHit(TypedDict):
    path: str
    startLine: int
    endLine: int
    symbol: str | None
    line: int
    text: str


class SearchResults(_Page):
    items: list[SearchHit]
    unmatched: list[str]


class OutlineItem(TypedDict):
    name: str
    kind: str
    startLine: int
    endLine: int
    symbol: str
    depth: int
    signature: str


class Outline(_Page):
    items: list[OutlineItem]
    path: str
    lines: int
    total: int


class CodeReference(TypedDict):
    path: str
    line: int
    text: str
    certain: bool
    relation: Literal["call", "type", "import", "override", "other", "mention"]
    symbol: str | None


class References(_Page):
    items: list[CodeReference]
    total: int
    totalCertain: int
    definitions: list[Definition]
