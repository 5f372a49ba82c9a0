from typing import Any, Literal

from typing_extensions import NotRequired, TypedDict


class LedgerEntry(TypedDict):
    version: Literal[1]
    profile: str
    seq: int
    at: str
    type: str
    subject: str
    caller: dict[str, Any]
    details: dict[str, Any]
    policy: str
    payload: dict[str, Any] | None


class LatestEntry(TypedDict):
    seq: int


class Checkpoint(TypedDict):
    type: Literal["docket.checkpoint"]
    version: Literal[1]
    profile: str
    size: int
    root: str
    signedAt: str
    publicKey: str
    signature: str


class LedgerVerdict(TypedDict):
    ok: bool
    size: int
    root: str
    fault: dict[str, Any] | None
    checkedAfter: NotRequired[int]
