from collections.abc import Sequence
from typing import Literal

from ._call import Call, path
from ._resource import Resource, Transport, operation, paged
from .types import (
    Blame,
    Block,
    Commit,
    CommitSummary,
    Draft,
    Edit,
    Forgotten,
    FoundItem,
    ImportedMemory,
    ImportFormat,
    Item,
    Learned,
    Metadata,
    Privacy,
    Revocation,
    Tier,
    Time,
)


class Memory(Resource[Transport]):
    @operation
    def commit(self, edits: Sequence[Edit], *, message: str | None = None) -> Call[Commit]:
        """Applies all the edits or none. Look at `status`: a `quarantined` commit waits for an owner."""
        return Call("POST", "/v1/memory/commits", {"edits": list(edits), "message": message})

    @operation
    def promote(self, id: str) -> Call[Commit]:
        return Call("POST", path("/v1/memory/commits/{}/promote", id))

    @operation
    def reject(self, id: str) -> Call[Commit]:
        return Call("POST", path("/v1/memory/commits/{}/reject", id))

    @operation
    def rollback(self, id: str, *, dry_run: bool = False) -> Call[Commit]:
        """Undoes a commit with a new one."""
        return Call("POST", path("/v1/memory/commits/{}/rollback", id), {"dry_run": dry_run})

    @operation
    def show(self, id: str) -> Call[Commit]:
        return Call("GET", path("/v1/memory/commits/{}", id))

    @paged
    def log(
        self,
        *,
        status: Literal["committed", "quarantined", "rejected"] | None = None,
        target: str | None = None,
        page_size: int | None = None,
    ) -> Call[CommitSummary]:
        return Call("GET", "/v1/memory/commits", {"status": status, "target": target, "limit": page_size})

    @operation
    def search(
        self,
        query: str,
        *,
        tier: Tier | None = None,
        namespace: str | None = None,
        tags: Sequence[str] | None = None,
        metadata: Metadata | None = None,
        since: Time | None = None,
        until: Time | None = None,
        valid_at: Time | None = None,
        past: bool | None = None,
        unfit: bool | None = None,
        limit: int | None = None,
    ) -> Call[list[FoundItem]]:
        """With `past`, the facts that the matches have superseded come too."""
        filters = {"tier": tier, "namespace": namespace, "tags": tags, "metadata": metadata}
        times = {"since": since, "until": until, "valid_at": valid_at, "past": past, "unfit": unfit}
        return Call("POST", "/v1/memory/search", {"query": query, **filters, **times, "limit": limit})

    @operation
    def forget(self, about: str, *, dry_run: bool = False) -> Call[Forgotten]:
        """An owner's call erases the facts and messages about something, and cannot be undone."""
        return Call("POST", "/v1/memory/forget", {"about": about, "dry_run": dry_run})

    @operation
    def block(self, name: str, *, as_of: Time | None = None) -> Call[Block]:
        """`as_of` is a time or a commit's id, here and below."""
        return Call("GET", path("/v1/memory/blocks/{}", name), {"as_of": as_of})

    @operation
    def blocks(self, *, as_of: Time | None = None) -> Call[list[Block]]:
        return Call("GET", "/v1/memory/blocks", {"as_of": as_of})

    @operation
    def item(self, id: str, *, as_of: Time | None = None) -> Call[Item]:
        return Call("GET", path("/v1/memory/items/{}", id), {"as_of": as_of})

    @paged
    def items(
        self,
        *,
        tier: Tier | None = None,
        namespace: str | None = None,
        tags: Sequence[str] | None = None,
        metadata: Metadata | None = None,
        since: Time | None = None,
        until: Time | None = None,
        valid_at: Time | None = None,
        as_of: Time | None = None,
        page_size: int | None = None,
    ) -> Call[Item]:
        filters = {"tier": tier, "namespace": namespace, "tags": tags, "metadata": metadata}
        times = {"since": since, "until": until, "valid_at": valid_at, "as_of": as_of}
        return Call("GET", "/v1/memory/items", {**filters, **times, "limit": page_size})

    @operation
    def learn(self, session_id: str, *, privacy: Privacy | None = None, again: bool = False) -> Call[Learned]:
        """Turns a conversation into facts. Each message is read once, unless `again` is set."""
        return Call("POST", path("/v1/sessions/{}/learn", session_id), {"privacy": privacy, "again": again})

    @operation
    def begin(self, *, message: str | None = None) -> Call[Draft]:
        """Opens a draft, which gathers edits over several calls of `stage` until `finish` or `cancel`."""
        return Call("POST", "/v1/memory/drafts", {"message": message})

    @operation
    def stage(self, id: str, edits: Sequence[Edit]) -> Call[Draft]:
        return Call("POST", path("/v1/memory/drafts/{}/edits", id), {"edits": list(edits)})

    @operation
    def finish(self, id: str) -> Call[Commit]:
        return Call("POST", path("/v1/memory/drafts/{}/finish", id))

    @operation
    def cancel(self, id: str) -> Call[Draft]:
        return Call("DELETE", path("/v1/memory/drafts/{}", id))

    @operation
    def drafts(self) -> Call[list[Draft]]:
        return Call("GET", "/v1/memory/drafts")

    @operation
    def restore(self, to: Time, *, dry_run: bool = False) -> Call[Commit]:
        """Brings back the whole state as of a time or a commit's id, with a new commit."""
        return Call("POST", "/v1/memory/restore", {"to": to, "dry_run": dry_run})

    @operation
    def revoke(self, id: str, *, dry_run: bool = False, expect_plan: str | None = None) -> Call[Revocation]:
        """Rolls back an item with what descends from it. `expect_plan` takes the `plan` of a dry run."""
        return Call("POST", path("/v1/memory/items/{}/revoke", id), {"dry_run": dry_run, "expect_plan": expect_plan})

    @operation
    def blame(self, target: str) -> Call[Blame]:
        """Names the commit behind each line of a block or an item."""
        return Call("GET", path("/v1/memory/blame/{}", target))

    @operation
    def init(self, content: str) -> Call[Commit]:
        """Fills the block `human` from the text of a USER.md."""
        return Call("POST", "/v1/memory/init", {"content": content})

    @operation
    def export(self) -> Call[str]:
        """Gives all memory, with its history, as JSON Lines."""
        return Call("GET", "/v1/memory/export", as_text=True)

    @operation
    def import_text(
        self, text: str, *, format: ImportFormat | None = None, name: str | None = None, user: str | None = None
    ) -> Call[ImportedMemory]:
        return Call("POST", "/v1/memory/import", {"text": text, "format": format, "name": name, "user": user})
