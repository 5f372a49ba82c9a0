from collections.abc import Sequence
from typing import Literal

from ._call import Call, path
from ._resource import Resource, Transport, operation, paged
from .types import Block, Commit, CommitSummary, Edit, Forgotten, FoundItem, Item, Metadata, Tier, Time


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
        limit: int | None = None,
    ) -> Call[list[FoundItem]]:
        """With `past`, the facts that the matches have superseded come too."""
        filters = {"tier": tier, "namespace": namespace, "tags": tags, "metadata": metadata}
        times = {"since": since, "until": until, "valid_at": valid_at, "past": past}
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
        as_of: Time | None = None,
        page_size: int | None = None,
    ) -> Call[Item]:
        query = {"tier": tier, "namespace": namespace, "as_of": as_of, "limit": page_size}
        return Call("GET", "/v1/memory/items", query)
