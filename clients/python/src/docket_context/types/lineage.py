from typing import Any, Literal

from typing_extensions import TypedDict

Erasable = Literal["message", "session", "item", "block", "document", "packet", "run", "profile"]


class Erasure(TypedDict):
    dryRun: bool
    sessions: int
    messages: int
    items: list[str]
    documents: list[str]
    packets: int
    runs: int
    packs: list[str]
    shared: int
    held: int


class AppliedErasures(Erasure):
    profileErased: bool
    known: bool


class ErasureRecord(TypedDict):
    type: str
    version: int
    profile: str
    ledger: str
    exportedAt: str
    profileErased: dict[str, str] | None
    sessions: list[str]
    messages: list[str]
    items: list[str]
    spared: list[str]
    drafts: list[str]
    documents: list[str]
    packets: list[str]
    texts: list[str]
    marks: list[str]


class Hold(TypedDict):
    id: str
    reason: str
    actor: str
    keyId: str | None
    placedAt: str
    liftedAt: str | None


class Impact(TypedDict):
    target: str
    total: int
    packets: list[dict[str, Any]]
    calls: list[dict[str, Any]]
    commits: list[dict[str, Any]]
    nextCursor: str | None


class Stats(TypedDict):
    totals: dict[str, Any]
    days: list[dict[str, Any]]
    models: list[dict[str, Any]]
    budgets: list[dict[str, Any]]
    observed: list[dict[str, Any]]
    sources: list[dict[str, Any]]
    withheldFiles: list[dict[str, Any]]


class ExportPart(TypedDict):
    name: str
    description: str
    records: int


class ExportPlan(TypedDict):
    parts: list[ExportPart]


class ProfileSpending(TypedDict):
    profile: str
    calls: int
    inputTokens: int
    cachedTokens: int
    outputTokens: int
    cost: float
