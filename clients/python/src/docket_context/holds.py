from ._call import Call, path
from ._resource import Resource, Transport, operation
from .types import Hold


class Holds(Resource[Transport]):
    @operation
    def place(self, reason: str) -> Call[Hold]:
        """Stops erasure, forgetting and retention in the profile until the hold is lifted."""
        return Call("POST", "/v1/holds", {"reason": reason})

    @operation
    def list(self) -> Call[list[Hold]]:
        return Call("GET", "/v1/holds")

    @operation
    def lift(self, id: str) -> Call[Hold]:
        """Only the key that placed a hold can lift it."""
        return Call("DELETE", path("/v1/holds/{}", id))
