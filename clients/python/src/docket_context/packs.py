from ._call import Call, path
from ._resource import Resource, Transport, operation, paged
from .types import PackComparison, PackSummary, Time


class Packs(Resource[Transport]):
    @operation
    def download(self, id: str) -> Call[str]:
        """Returns a context pack as JSON text, given its id or its hash. `verify_pack` checks that text."""
        return Call("GET", path("/v1/context-packs/{}", id), as_text=True)

    @operation
    def diff(self, before: str, after: str) -> Call[PackComparison]:
        """Compares two context packs."""
        return Call("GET", path("/v1/context-packs/{}/diff/{}", before, after))

    @paged
    def list(
        self,
        *,
        session_id: str | None = None,
        hash: str | None = None,
        since: Time | None = None,
        until: Time | None = None,
        page_size: int | None = None,
    ) -> Call[PackSummary]:
        """Lists context packs, newest first."""
        query = {"session_id": session_id, "hash": hash, "since": since, "until": until, "limit": page_size}
        return Call("GET", "/v1/context-packs", query)
