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
        """Lists the packets that held a file, an item, a commit or a secret. Without `limit`, it lists all of them."""
        return Call("GET", "/v1/impact", {"target": target, "limit": limit, "cursor": cursor})

    @paged
    def facts(self, *, page_size: int | None = None) -> Call[Fact]:
        """Lists the archival items, each with its earlier forms and the messages that it came from."""
        return Call("GET", "/v1/facts", {"limit": page_size})

    @operation
    def stats(self, *, since: Time | None = None, until: Time | None = None) -> Call[Stats]:
        return Call("GET", "/v1/stats", {"since": since, "until": until})

    @operation
    def spending(self, *, since: Time | None = None, limit: int | None = None) -> Call[list[ProfileSpending]]:
        """Gives tokens and cost for each profile that the key serves, the most costly first."""
        return Call("GET", "/v1/spending", {"since": since, "limit": limit})

    @operation
    def erase(self, kind: Erasable, id: str, *, dry_run: bool = False) -> Call[Erasure]:
        """Removes something for good, with the summaries, packets and packs that held it."""
        return Call("POST", "/v1/erasures", {"kind": kind, "id": id, "dry_run": dry_run})

    @operation
    def export_plan(self) -> Call[ExportPlan]:
        """Counts the records that an export would hold."""
        return Call("GET", "/v1/export/plan")

    @operation
    def erasures(self) -> Call[ErasureRecord]:
        """Gives the record of the profile's erasures, to apply after a restore. It holds no erased text."""
        return Call("GET", "/v1/erasures")

    @operation
    def apply_erasures(self, record: ErasureRecord, *, dry_run: bool = False) -> Call[AppliedErasures]:
        """Erases what the record lists and the profile still has. It can be repeated."""
        return Call("POST", "/v1/erasures/apply", {"record": record, "dry_run": dry_run})

    @operation
    def export(self) -> Call[str]:
        """Gives everything held about the profile as JSON Lines. The last line has the part `end`."""
        return Call("GET", "/v1/export", as_text=True)
