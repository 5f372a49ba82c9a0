from ._call import Call
from ._resource import Resource, Transport, operation, paged
from .types import (
    AppliedErasures,
    Erasable,
    Erasure,
    ErasureRecord,
    ExportPlan,
    Fact,
    Impact,
    ProfileSpending,
    Stats,
    Time,
)


class Lineage(Resource[Transport]):
    @operation
    def impact(self, target: str, *, limit: int | None = None, cursor: str | None = None) -> Call[Impact]:
        """Lists the packets that contained a file, a document, an item, a commit or a secret.

        The result also has the memory written after them. Without `limit`, all packets are listed.
        """
        return Call("GET", "/v1/impact", {"target": target, "limit": limit, "cursor": cursor})

    @paged
    def facts(self, *, page_size: int | None = None) -> Call[Fact]:
        """Lists the archival items, each with its earlier versions and the messages that it came from."""
        return Call("GET", "/v1/facts", {"limit": page_size})

    @operation
    def stats(self, *, since: Time | None = None, until: Time | None = None) -> Call[Stats]:
        """Returns daily figures, tokens and cost by model, and the most used sources."""
        return Call("GET", "/v1/stats", {"since": since, "until": until})

    @operation
    def spending(self, *, since: Time | None = None, limit: int | None = None) -> Call[list[ProfileSpending]]:
        """Returns tokens and cost for each profile that the caller can access, highest cost first."""
        return Call("GET", "/v1/spending", {"since": since, "limit": limit})

    @operation
    def erase(self, kind: Erasable, id: str, *, dry_run: bool = False) -> Call[Erasure]:
        """Erases something permanently, together with the summaries, packets and packs that contained it."""
        return Call("POST", "/v1/erasures", {"kind": kind, "id": id, "dry_run": dry_run})

    @operation
    def export_plan(self) -> Call[ExportPlan]:
        """Counts the records that an export would contain, without returning them."""
        return Call("GET", "/v1/export/plan")

    @operation
    def erasures(self) -> Call[ErasureRecord]:
        """Returns the record of the profile's erasures, to apply after a restore. It holds no erased text."""
        return Call("GET", "/v1/erasures")

    @operation
    def apply_erasures(self, record: ErasureRecord, *, dry_run: bool = False) -> Call[AppliedErasures]:
        """Erases everything that an erasure record lists and the profile still has. It is safe to repeat."""
        return Call("POST", "/v1/erasures/apply", {"record": record, "dry_run": dry_run})

    @operation
    def export(self) -> Call[str]:
        """Exports everything stored about the profile as JSON Lines. The last line has the part name `end`."""
        return Call("GET", "/v1/export", as_text=True)
