from typing import Any, Literal

from typing_extensions import NotRequired, TypedDict

from .common import Role, Time, Trust

Tier = Literal["working", "episodic", "archival"]
Metadata = dict[str, str | int | float | bool | None]


class Edit(TypedDict):
    """A change to a `block` or an `item`. An insert that names neither adds an item."""

    op: Literal["insert", "replace", "delete"]
    block: NotRequired[str]
    item: NotRequired[str]
    content: NotRequired[str]
    selector: NotRequired[str]
    title: NotRequired[str | None]
    tags: NotRequired[list[str]]
    key: NotRequired[str | None]
    tier: NotRequired[Tier]
    namespace: NotRequired[str]
    pinned: NotRequired[bool]
    expiresAt: NotRequired[Time | None]
    validFrom: NotRequired[Time]
    validUntil: NotRequired[Time | None]
    metadata: NotRequired[Metadata]
    supersedes: NotRequired[str]
    derivedFrom: NotRequired[list[str]]
    confidence: NotRequired[float]
    expectVersion: NotRequired[int]


class Provenance(TypedDict):
    trust: Trust
    actor: str
    role: Role
    commitId: str
    sessionId: str | None
    derivedFrom: list[str]
    promotedBy: str | None


class Block(TypedDict):
    name: str
    content: str
    version: int
    tokens: int
    budget: int
    updatedAt: str | None
    provenance: Provenance | None
    inherited: list[dict[str, str]]


class Item(TypedDict):
    id: str
    version: int
    profile: str
    content: str
    title: str | None
    tags: list[str]
    key: str | None
    tier: Tier
    namespace: str
    confidence: float
    pinned: bool
    createdAt: str
    updatedAt: str
    expiresAt: str | None
    validFrom: str
    validUntil: str | None
    metadata: Metadata
    provenance: Provenance


class Fact(Item):
    earlier: list[Item]
    messages: list[dict[str, Any]]


class FoundItem(Item):
    score: float


class Change(TypedDict):
    op: Literal["insert", "replace", "delete", "supersede"]
    block: NotRequired[str]
    item: NotRequired[str]
    version: int
    before: dict[str, Any] | None
    after: dict[str, Any] | None
    diff: str
    tokens: int


class CommitReceipt(TypedDict):
    changes: list[Change]
    tokens: int
    skipped: list[dict[str, Any]]
    redactions: int


class CommitSummary(TypedDict):
    id: str
    status: Literal["committed", "quarantined", "rejected", "unchanged"]
    kind: str
    message: str
    parentId: str | None
    revertsId: str | None
    actor: str
    role: Role
    trust: Trust
    sessionId: str | None
    packetId: str | None
    createdAt: str
    decidedAt: str | None
    decidedBy: str | None
    flags: list[dict[str, str]]
    changes: int


class Commit(CommitSummary):
    receipt: CommitReceipt


class Forgotten(TypedDict):
    items: list[str]
    messages: list[str]
    matches: list[dict[str, str]]
    blocks: list[str]
    dryRun: bool
    commitId: str | None


ImportFormat = Literal["docket", "markdown", "mem0", "mcp"]


class Draft(TypedDict):
    id: str
    message: str
    actor: str
    createdAt: str
    edits: int


class Learned(Commit):
    messages: int
    otherCommits: list[str]
    refused: list[dict[str, Any]]
    runId: str


class Revocation(TypedDict):
    plan: str
    commit: Commit
    rejected: list[str]
    kept: list[str]


class Blame(TypedDict):
    target: str
    lines: list[dict[str, Any]]
    history: list[dict[str, Any]]


class ImportedMemory(TypedDict):
    format: ImportFormat
    commits: list[CommitSummary]
    skipped: int
