"""Converts between the entries of LangGraph's store and memory items."""

from datetime import datetime
from hashlib import sha256

from langgraph.store.base import PutOp, SearchItem

from .._masked_json import from_masked_json, to_json
from ..types import Edit, Item, Metadata


def tag_of(namespace: tuple[str, ...], key: str) -> str:
    """Returns a single word that identifies an entry, so that the search index can find it directly."""
    return f"lg{_digest([namespace, key])}"


def under(prefix: tuple[str, ...]) -> Metadata:
    """Returns the metadata shared by all entries under a prefix. It is a hash, as masked labels could look alike."""
    return {f"langgraphPrefix{len(prefix)}": _digest(prefix)}


def edit_for(op: PutOp, existing: Item | None, memory_namespace: str) -> Edit | None:
    if op.value is None:
        return {"op": "delete", "item": existing["id"]} if existing else None
    tag = tag_of(op.namespace, op.key)
    metadata: Metadata = {"langgraphNamespace": ".".join(op.namespace), "langgraphName": op.key}
    metadata |= {"langgraphEntry": tag, "langgraphIndexed": op.index is not False}
    for length in range(len(op.namespace) + 1):
        metadata |= under(op.namespace[:length])
    content = to_json(dict(op.value))
    # An insert would be skipped as a duplicate if the value differed only in case or punctuation.
    if existing:
        return {"op": "replace", "item": existing["id"], "content": content, "metadata": metadata}
    return {
        "op": "insert",
        "content": content,
        "key": tag,
        "tags": [tag],
        "metadata": metadata,
        "namespace": memory_namespace,
    }


def namespace_of(item: Item) -> tuple[str, ...]:
    # LangGraph allows no period in a label.
    return tuple(str(item["metadata"]["langgraphNamespace"]).split("."))


def entry_of(item: Item, score: float | None = None) -> SearchItem:
    return SearchItem(
        namespace=namespace_of(item),
        key=str(item["metadata"]["langgraphName"]),
        value=from_masked_json(item["content"], f"Item {item['id']}"),
        created_at=datetime.fromisoformat(item["createdAt"]),
        updated_at=datetime.fromisoformat(item["updatedAt"]),
        score=score,
    )


def _digest(value: object) -> str:
    return sha256(to_json(value).encode(errors="surrogatepass")).hexdigest()[:24]
