from ._call import Call
from ._resource import Resource, Transport, operation, paged
from .types import Checkpoint, LatestEntry, LedgerEntry, LedgerVerdict, Time


class Ledger(Resource[Transport]):
    @operation
    def latest(self) -> Call[LatestEntry]:
        """Gives the number of the last entry, which changes whenever anything happens."""
        return Call("GET", "/v1/ledger/latest")

    @operation
    def checkpoint(self) -> Call[Checkpoint]:
        return Call("GET", "/v1/ledger/checkpoint")

    @operation
    def verify(self, *, checkpoint: Checkpoint | None = None, incremental: bool | None = None) -> Call[LedgerVerdict]:
        """With an earlier `checkpoint`, it also checks that the ledger has only grown since.

        With `incremental`, it takes the entries and texts up to that checkpoint as checked.
        """
        return Call("POST", "/v1/ledger/verify", {"checkpoint": checkpoint, "incremental": incremental})

    @operation
    def export(self, *, since: Time | None = None, until: Time | None = None) -> Call[str]:
        """Gives the entries as JSON Lines, which `docket verify` reads."""
        return Call("GET", "/v1/ledger/export", {"since": since, "until": until}, as_text=True)

    @paged
    def list(self, *, type: str | None = None, page_size: int | None = None) -> Call[LedgerEntry]:
        return Call("GET", "/v1/ledger", {"type": type, "limit": page_size})
