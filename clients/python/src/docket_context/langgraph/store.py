import asyncio
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice

from langgraph.store.base import (
    BaseStore,
    GetOp,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    validate_op_namespace,
)

from ..client import Docket
from ..errors import DocketError
from ..types import Commit, Item
from ._entries import edit_for, entry_of, namespace_of, tag_of, under
from ._matching import matches_condition, matches_filter

_MAX_MATCHES = 1000


class DocketStore(BaseStore):
    """Keeps a graph's long-term memory as Docket items, as in `builder.compile(store=DocketStore(client))`.

    `memory_namespace` is the Docket namespace of the items. With `global`, any packet can include them.
    `on_review` is called with a commit that waits for an owner. Without it, such a write raises `approval_required`.
    """

    def __init__(
        self,
        client: Docket,
        *,
        memory_namespace: str = "task:langgraph",
        on_review: Callable[[Commit], object] | None = None,
    ) -> None:
        if not isinstance(client, Docket):
            raise DocketError("invalid_input", "A DocketStore needs a Docket, even in an asynchronous graph")
        self._client = client
        self._namespace = memory_namespace
        self._on_review = on_review

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Runs the operations. Reads see the state before the batch, as in LangGraph. The writes form one commit."""
        results: list[Result] = []
        puts: dict[tuple[tuple[str, ...], str], PutOp] = {}
        for op in ops:
            validate_op_namespace(op)
            if isinstance(op, PutOp):
                puts[op.namespace, op.key] = op
                results.append(None)
            elif isinstance(op, GetOp):
                item = self._find(op.namespace, op.key)
                results.append(entry_of(item) if item else None)
            elif isinstance(op, SearchOp):
                results.append(list(islice(self._search(op), op.offset, op.offset + op.limit)))
            else:
                results.append(self._list_namespaces(op))
        self._write(puts.values())
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    @cached_property
    def _profile(self) -> str:
        return self._client.me()["profile"]

    def _is_own(self, item: Item) -> bool:
        """Excludes the items of an inherited profile, which a search also finds but this store cannot change."""
        return item["profile"] == self._profile

    def _find(self, namespace: tuple[str, ...], key: str) -> Item | None:
        tag = tag_of(namespace, key)
        found = self._client.memory.search(tag, namespace=self._namespace, metadata={"langgraphEntry": tag})
        return next(filter(self._is_own, found), None)

    def _items_under(self, prefix: tuple[str, ...]) -> Iterator[Item]:
        return self._client.memory.items(namespace=self._namespace, metadata=under(prefix), page_size=200)

    def _search(self, op: SearchOp) -> Iterator[SearchItem]:
        entries = (
            self._ranked(op.query, op.namespace_prefix)
            if op.query
            else map(entry_of, self._items_under(op.namespace_prefix))
        )
        return (entry for entry in entries if matches_filter(entry.value, op.filter or {}))

    def _ranked(self, query: str, prefix: tuple[str, ...]) -> Iterator[SearchItem]:
        metadata = {**under(prefix), "langgraphIndexed": True}
        found = self._client.memory.search(query, namespace=self._namespace, metadata=metadata, limit=_MAX_MATCHES)
        yield from (entry_of(item, item["score"]) for item in found if self._is_own(item))
        if len(found) == _MAX_MATCHES:
            raise DocketError(
                "limit_exceeded",
                f"The search needs more than the query's best {_MAX_MATCHES:,} matches",
                hint="Narrow the query or the namespace, or search by filter alone.",
            )

    def _list_namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        namespaces = {
            namespace[: op.max_depth]
            for namespace in map(namespace_of, self._items_under(()))
            if all(matches_condition(namespace, condition) for condition in op.match_conditions or ())
        }
        return sorted(namespaces)[op.offset : op.offset + op.limit]

    def _write(self, puts: Iterable[PutOp]) -> None:
        edits = [edit for op in puts if (edit := edit_for(op, self._find(op.namespace, op.key), self._namespace))]
        if not edits:
            return
        commit = self._client.memory.commit(edits, message="Write from LangGraph")
        if skipped := commit["receipt"]["skipped"]:
            raise DocketError(
                "conflict", f"Docket did not store {len(skipped)} of the values", details={"skipped": skipped}
            )
        if commit["status"] != "quarantined":
            return
        if self._on_review is None:
            raise DocketError(
                "approval_required",
                f"The write waits for review as commit {commit['id']}",
                hint="An owner can promote it. To go on without it, give the store on_review.",
                details={"commitId": commit["id"]},
            )
        self._on_review(commit)
