from typing import Any, Literal

from typing_extensions import NotRequired, TypedDict

from .common import Trust
from .context import Privacy
from .context import Scope as Scope
from .guard import Assessment, Decision

RunStatus = Literal["running", "done", "planned", "waiting", "resumed", "refused", "failed", "cancelled", "interrupted"]


class RunOptions(Scope, total=False):
    project: str


class AskOptions(RunOptions, total=False):
    session_id: str
    task_type: str
    model: str


class FixOptions(TypedDict, total=False):
    paths: list[str]
    include: list[str]
    exclude: list[str]
    check: bool
    write: bool
    privacy: Privacy
    task_id: str
    guidance: str


class Answer(TypedDict):
    text: str
    truncated: bool
    trust: Trust
    model: str
    usage: dict[str, Any]
    packetId: str
    sessionId: str | None
    sources: list[dict[str, Any]]
    runId: str


class Turn(Answer):
    commits: list[dict[str, Any]]


class Coded(TypedDict):
    code: str
    language: str
    notes: str
    escalated: bool
    escalationReason: str | None
    verdict: dict[str, Any] | None
    risk: Assessment
    trust: Trust
    packetId: str
    sessionId: str | None
    runId: str


class Automation(TypedDict):
    status: Literal["planned", "done", "failed", "refused", "waiting"]
    confidence: float
    steps: list[dict[str, Any]]
    packetId: str
    trust: Literal["agent", "external"]
    runId: str


class Resumed(TypedDict):
    kind: str
    result: dict[str, Any]


class Report(TypedDict):
    targets: list[dict[str, Any]]
    diff: str
    runId: str


class TestReport(Report):
    framework: str
    command: str
    runs: int
    passed: bool | None
    tests: list[dict[str, Any]]
    output: str
    trust: Literal["agent", "external"]


class RunSummary(TypedDict):
    id: str
    kind: str
    mode: str | None
    status: RunStatus
    prompt: str
    escalated: bool
    sessionId: str | None
    startedAt: str


class RunRecord(RunSummary):
    originalPrompt: str
    outputs: dict[str, Any]
    escalationReason: str | None
    verdict: dict[str, Any] | None
    models: dict[str, Any]
    packets: list[str]
    risk: dict[str, Any] | None
    decisions: list[dict[str, Any]]
    error: dict[str, Any] | None
    resumes: str | None
    caller: dict[str, Any]
    finishedAt: str | None
    milliseconds: int | None


class ToolInfo(TypedDict):
    name: str
    description: str
    inputSchema: dict[str, Any]


class ToolResult(TypedDict):
    ok: bool
    output: str
    truncated: bool
    timedOut: bool
    exitCode: int | None
    trust: Literal["agent", "external"]
    decision: NotRequired[Decision]
    runId: str
