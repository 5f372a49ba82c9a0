from typing import Any, Literal

from typing_extensions import NotRequired, TypedDict

Level = Literal["allow", "log", "confirm", "confirm_sensitive", "verify", "block"]
GrantStatus = Literal["active", "used", "expired", "revoked"]
ApprovalStatus = Literal["pending", "approved", "denied", "used", "expired"]
PatternKind = Literal["refusal", "hasty_confirmation", "retry_after_refusal", "low_confidence", "wrong_passphrase"]


class ShellAction(TypedDict):
    kind: Literal["shell"]
    command: str


class FileAction(TypedDict):
    kind: Literal["file"]
    operation: Literal["read", "list", "write", "delete"]
    path: str
    content: NotRequired[str]


class ToolAction(TypedDict):
    kind: Literal["tool"]
    name: str
    arguments: NotRequired[Any]
    risk: NotRequired[float]


class CodeAction(TypedDict):
    kind: Literal["code"]
    code: str
    language: NotRequired[str]


Action = ShellAction | FileAction | ToolAction | CodeAction


class Assessment(TypedDict):
    score: float
    level: Level
    tags: list[str]
    reasons: list[str]


class Decision(Assessment):
    id: str
    action: str
    outcome: Literal["allowed", "waiting", "refused"]
    basis: Literal["level", "approval", "grant", "unenforced"]
    approvalId: str | None
    grantId: str | None


class Approval(Assessment):
    id: str
    status: ApprovalStatus
    action: str
    description: str
    actor: str
    runId: str | None
    pauseSeconds: int
    needsPassphrase: bool
    createdAt: str
    expiresAt: str


class Grant(TypedDict):
    id: str
    scope: str
    level: Level
    status: GrantStatus
    usesLeft: int
    hasSecret: bool
    createdAt: str
    expiresAt: str


class Pattern(TypedDict):
    id: str
    kind: PatternKind
    profile: str
    sessionId: str | None
    runId: str | None
    actor: str
    action: str
    details: dict[str, Any]
    createdAt: str


class PassphraseStatus(TypedDict):
    isSet: bool
