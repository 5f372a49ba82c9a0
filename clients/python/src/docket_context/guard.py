from typing import Literal

from ._call import Call, path
from ._resource import Resource, Transport, operation, paged
from .types import (
    Action,
    Approval,
    ApprovalStatus,
    Assessment,
    Decision,
    Grant,
    GrantStatus,
    PassphraseStatus,
    Pattern,
    PatternKind,
)


class Guard(Resource[Transport]):
    @operation
    def assess(self, action: Action, *, project: str | None = None, packet_id: str | None = None) -> Call[Assessment]:
        """Rates an action. Nothing is run or recorded."""
        return Call("POST", "/v1/guard/assess", {"action": action, "project": project, "packet_id": packet_id})

    @operation
    def authorize(
        self,
        action: Action,
        *,
        project: str | None = None,
        packet_id: str | None = None,
        confidence: float | None = None,
    ) -> Call[Decision]:
        """Decides on an action that you will carry out.

        Raises `approval_required` or `blocked` if it is not allowed.
        """
        body = {"action": action, "project": project, "packet_id": packet_id, "confidence": confidence}
        return Call("POST", "/v1/guard/authorize", body)

    @operation
    def passphrase(self) -> Call[PassphraseStatus]:
        """Reports whether a passphrase is set."""
        return Call("GET", "/v1/guard/passphrase")

    @operation
    def set_passphrase(self, passphrase: str, *, current: str | None = None) -> Call[PassphraseStatus]:
        """Sets the passphrase for the level `verify`. Changing it requires the current one."""
        return Call("PUT", "/v1/guard/passphrase", {"passphrase": passphrase, "current": current})

    @operation
    def grant(
        self,
        scope: str,
        *,
        level: Literal["confirm", "confirm_sensitive", "verify"] | None = None,
        seconds: int | None = None,
        uses: int | None = None,
        secret: str | None = None,
        passphrase: str | None = None,
    ) -> Call[Grant]:
        """Allows a scope of actions for a time and a number of uses.

        A grant with a `secret` works only for a client from `with_grant_secret`.
        """
        body = {"scope": scope, "level": level, "seconds": seconds, "uses": uses}
        return Call("POST", "/v1/grants", {**body, "secret": secret, "passphrase": passphrase})

    @paged
    def grants(self, *, status: GrantStatus | None = None, page_size: int | None = None) -> Call[Grant]:
        """Lists grants, newest first."""
        return Call("GET", "/v1/grants", {"status": status, "limit": page_size})

    @operation
    def revoke_grant(self, id: str) -> Call[Grant]:
        """Revokes a grant."""
        return Call("DELETE", path("/v1/grants/{}", id))

    @paged
    def approvals(self, *, status: ApprovalStatus | None = None, page_size: int | None = None) -> Call[Approval]:
        """Lists approvals, newest first."""
        return Call("GET", "/v1/approvals", {"status": status, "limit": page_size})

    @operation
    def approval(self, id: str) -> Call[Approval]:
        """Returns an approval. For an owner, this starts the pause that must pass before `approve`."""
        return Call("GET", path("/v1/approvals/{}", id))

    @operation
    def approve(self, id: str, *, passphrase: str | None = None) -> Call[Approval]:
        """Approves one action, for one use."""
        return Call("POST", path("/v1/approvals/{}/approve", id), {"passphrase": passphrase})

    @operation
    def deny(self, id: str) -> Call[Approval]:
        """Denies an action that is waiting for approval."""
        return Call("POST", path("/v1/approvals/{}/deny", id))

    @paged
    def patterns(self, *, kind: PatternKind | None = None, page_size: int | None = None) -> Call[Pattern]:
        """Lists the patterns that were observed, newest first."""
        return Call("GET", "/v1/patterns", {"kind": kind, "limit": page_size})
