from ._call import Call
from ._resource import Resource, Transport, operation, paged
from .types import Checkpoint, LatestEntry, LedgerEntry, LedgerVerdict, Time


class Ledger(Resource[Transport]):
    @operation
    def latest(self) -> Call[LatestEntry]:
        """Returns the number of the last entry, apart from auditors' reads. Poll it to detect changes."""
        return Call("GET", "/v1/ledger/latest")

    @operation
    def checkpoint(self) -> Call[Checkpoint]:
        """Returns the latest signed checkpoint of the profile's ledger."""
        return Call("GET", "/v1/ledger/checkpoint")

    @operation
    def verify(self, *, checkpoint: Checkpoint | None = None, incremental: bool | None = None) -> Call[LedgerVerdict]:
        """Checks every entry, stored text and row, and names the first entry at fault.

        With an earlier `checkpoint`, it also checks that the ledger has only grown since then. With `incremental`, it
        skips the entries and texts up to that checkpoint.
        """
        return Call("POST", "/v1/ledger/verify", {"checkpoint": checkpoint, "incremental": incremental})

    @operation
    def export(self, *, since: Time | None = None, until: Time | None = None) -> Call[str]:
        """Returns the entries of a period as JSON Lines, which `docket verify` checks without a store."""
        return Call("GET", "/v1/ledger/export", {"since": since, "until": until}, as_text=True)

    @paged
    def list(self, *, type: str | None = None, page_size: int | None = None) -> Call[LedgerEntry]:
        """Lists the profile's ledger entries, newest first."""
        return Call("GET", "/v1/ledger", {"type": type, "limit": page_size})
