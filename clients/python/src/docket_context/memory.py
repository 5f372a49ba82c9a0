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
        """Applies edits as one commit. If its `status` is `quarantined`, the commit waits for an owner's review."""
        return Call("POST", "/v1/memory/commits", {"edits": list(edits), "message": message})

    @operation
    def promote(self, id: str) -> Call[Commit]:
        """Applies a quarantined commit exactly as it was proposed."""
        return Call("POST", path("/v1/memory/commits/{}/promote", id))

    @operation
    def reject(self, id: str) -> Call[Commit]:
        """Rejects a quarantined commit."""
        return Call("POST", path("/v1/memory/commits/{}/reject", id))

    @operation
    def rollback(self, id: str, *, dry_run: bool = False) -> Call[Commit]:
        """Undoes one commit with a new one, and keeps later ones."""
        return Call("POST", path("/v1/memory/commits/{}/rollback", id), {"dry_run": dry_run})

    @operation
    def show(self, id: str) -> Call[Commit]:
        """Returns a commit with its diff."""
        return Call("GET", path("/v1/memory/commits/{}", id))

    @paged
    def log(
        self,
        *,
        status: Literal["committed", "quarantined", "rejected"] | None = None,
        target: str | None = None,
        page_size: int | None = None,
    ) -> Call[CommitSummary]:
        """Lists commits, newest first."""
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
        """Finds the items that best match a query. With `past`, it also returns the facts that they superseded."""
        filters = {"tier": tier, "namespace": namespace, "tags": tags, "metadata": metadata}
        times = {"since": since, "until": until, "valid_at": valid_at, "past": past, "unfit": unfit}
        return Call("POST", "/v1/memory/search", {"query": query, **filters, **times, "limit": limit})

    @operation
    def forget(self, about: str, *, dry_run: bool = False) -> Call[Forgotten]:
        """Finds the facts and messages about something.

        An owner's call erases them, and cannot be undone. An agent's call hides them, if the user asked.
        """
        return Call("POST", "/v1/memory/forget", {"about": about, "dry_run": dry_run})

    @operation
    def block(self, name: str, *, as_of: Time | None = None) -> Call[Block]:
        """Returns one block. `as_of` is a time or a commit's id."""
        return Call("GET", path("/v1/memory/blocks/{}", name), {"as_of": as_of})

    @operation
    def blocks(self, *, as_of: Time | None = None) -> Call[list[Block]]:
        """Returns every block, in the order of a packet. `as_of` is a time or a commit's id."""
        return Call("GET", "/v1/memory/blocks", {"as_of": as_of})

    @operation
    def item(self, id: str, *, as_of: Time | None = None) -> Call[Item]:
        """Returns one item. `as_of` is a time or a commit's id."""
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
        """Lists the profile's own items, the last written first. `as_of` is a time or a commit's id."""
        filters = {"tier": tier, "namespace": namespace, "tags": tags, "metadata": metadata}
        times = {"since": since, "until": until, "valid_at": valid_at, "as_of": as_of}
        return Call("GET", "/v1/memory/items", {**filters, **times, "limit": page_size})

    @operation
    def learn(self, session_id: str, *, privacy: Privacy | None = None, again: bool = False) -> Call[Learned]:
        """Extracts facts from a conversation, and commits them. Each message is read once, unless `again` is set."""
        return Call("POST", path("/v1/sessions/{}/learn", session_id), {"privacy": privacy, "again": again})

    @operation
    def begin(self, *, message: str | None = None) -> Call[Draft]:
        """Opens a draft, which collects edits from several calls of `stage` until `finish` or `cancel`."""
        return Call("POST", "/v1/memory/drafts", {"message": message})

    @operation
    def stage(self, id: str, edits: Sequence[Edit]) -> Call[Draft]:
        """Adds edits to a draft."""
        return Call("POST", path("/v1/memory/drafts/{}/edits", id), {"edits": list(edits)})

    @operation
    def finish(self, id: str) -> Call[Commit]:
        """Commits a draft's edits."""
        return Call("POST", path("/v1/memory/drafts/{}/finish", id))

    @operation
    def cancel(self, id: str) -> Call[Draft]:
        """Discards a draft."""
        return Call("DELETE", path("/v1/memory/drafts/{}", id))

    @operation
    def drafts(self) -> Call[list[Draft]]:
        """Lists open drafts. An owner sees all of them, and other callers see their own."""
        return Call("GET", "/v1/memory/drafts")

    @operation
    def restore(self, to: Time, *, dry_run: bool = False) -> Call[Commit]:
        """Restores all memory as of a time or a commit's id, with a new commit."""
        return Call("POST", "/v1/memory/restore", {"to": to, "dry_run": dry_run})

    @operation
    def revoke(self, id: str, *, dry_run: bool = False, expect_plan: str | None = None) -> Call[Revocation]:
        """Rolls back an item, and everything derived from it. `expect_plan` takes the `plan` of a dry run."""
        return Call("POST", path("/v1/memory/items/{}/revoke", id), {"dry_run": dry_run, "expect_plan": expect_plan})

    @operation
    def blame(self, target: str) -> Call[Blame]:
        """Shows which commit wrote each line of a block or an item, and lists its versions."""
        return Call("GET", path("/v1/memory/blame/{}", target))

    @operation
    def init(self, content: str) -> Call[Commit]:
        """Fills the block `human` from the text of a USER.md, if that text has changed."""
        return Call("POST", "/v1/memory/init", {"content": content})

    @operation
    def export(self) -> Call[str]:
        """Returns all memory, with its history, as JSON Lines."""
        return Call("GET", "/v1/memory/export", as_text=True)

    @operation
    def import_text(
        self, text: str, *, format: ImportFormat | None = None, name: str | None = None, user: str | None = None
    ) -> Call[ImportedMemory]:
        """Imports Docket's export, Markdown notes, mem0's export or the MCP memory server's file."""
        return Call("POST", "/v1/memory/import", {"text": text, "format": format, "name": name, "user": user})
