from typing import Any, Literal

from typing_extensions import NotRequired, TypedDict

from .common import Speaker, Trust

Privacy = Literal["local_only", "remote_allowed"]


class TaskInput(TypedDict):
    title: str
    text: str
    external: NotRequired[bool]


class Tool(TypedDict):
    name: str
    description: NotRequired[str]
    inputSchema: dict[str, Any]


class Scope(TypedDict, total=False):
    """The keyword arguments that control what a packet may contain."""

    privacy: Privacy
    roots: list[str]
    include: list[str]
    exclude: list[str]
    files: list[str]
    diff: bool | str
    tree: bool
    target: str
    fill: bool
    map: bool
    all: bool
    max_tokens: int
    max_items: int
    memory: bool
    recall: bool


class Task(Scope, total=False):
    """The keyword arguments of `context.build`."""

    instructions: str
    inputs: list[TaskInput]
    tools: list[Tool]
    parent: str
    project: str
    task_id: str
    task_type: str
    format: Literal["markdown", "xml"]
    session_id: str
    documents: bool
    recall_tools: bool
    local: bool
    model: str
    tokenizer: str
    token_margin: float


class Part(TypedDict):
    role: Speaker
    kind: str
    trust: Trust
    section: str
    prefix: str
    body: str
    suffix: str
    tool: NotRequired[dict[str, str]]


class _Origin(TypedDict, total=False):
    path: str
    startLine: int
    endLine: int
    symbols: list[str]
    id: str
    profile: str
    commitId: str
    version: int
    tier: str
    sessionId: str


class PacketItem(_Origin):
    kind: str
    tokens: int
    score: float
    reason: str
    part: int


class Excluded(_Origin):
    kind: str
    reason: str
    detail: NotRequired[str]
    score: NotRequired[float]
    named: NotRequired[bool]


class PacketReceipt(TypedDict):
    tokenizer: str
    estimated: bool
    margin: float | None
    sections: list[dict[str, Any]]
    excluded: list[Excluded]
    leftOut: dict[str, int]
    unmatched: NotRequired[list[str]]
    redactions: list[dict[str, Any]]
    localOnly: bool
    withheld: NotRequired[list[dict[str, Any]]]
    wouldMask: NotRequired[list[dict[str, Any]]]
    wouldWithhold: NotRequired[list[dict[str, Any]]]
    unenforced: NotRequired[list[str]]
    notes: list[str]


class Policy(TypedDict):
    remoteAllowed: bool
    redactions: int


class _PacketHead(TypedDict):
    id: str
    hash: str
    createdAt: str
    taskId: str
    taskType: str
    privacy: Privacy
    tokens: int


class PacketSummary(_PacketHead):
    summary: str
    maxTokens: int
    redactions: int
    actor: str


class Packet(_PacketHead):
    parentId: str | None
    policy: Policy
    trust: Trust
    text: str
    parts: list[Part]
    items: list[PacketItem]
    receipt: PacketReceipt
    task: dict[str, Any]


class Explanation(TypedDict):
    path: str
    included: bool
    reason: str
    detail: str
    afresh: bool
    items: list[PacketItem]
    excluded: list[Excluded]


# `from` is a keyword, so this type cannot be written as a class.
PacketComparison = TypedDict(
    "PacketComparison",
    {
        "from": dict[str, Any],
        "to": dict[str, Any],
        "same": bool,
        "settings": list[dict[str, Any]],
        "added": list[dict[str, Any]],
        "removed": list[dict[str, Any]],
        "changed": list[dict[str, Any]],
        "patch": str,
    },
)


class Redaction(TypedDict):
    text: str
    findings: list[dict[str, Any]]


class ModelCall(TypedDict):
    id: str
    packetId: str
    model: str
    remote: bool
    sentInClear: NotRequired[int]
    status: Literal["sent", "answered", "failed", "cancelled"]
    usage: dict[str, Any]
    cost: NotRequired[float]
    milliseconds: int | None
    createdAt: str
    text: str
    toolCalls: list[dict[str, Any]]
    problem: str | None
