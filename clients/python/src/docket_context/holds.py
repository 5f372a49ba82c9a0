from ._call import Call, path
from ._resource import Resource, Transport, operation
from .types import Hold


class Holds(Resource[Transport]):
    @operation
    def place(self, reason: str) -> Call[Hold]:
        """Puts the profile under a legal hold. Nothing in it is erased until every hold is lifted."""
        return Call("POST", "/v1/holds", {"reason": reason})

    @operation
    def list(self) -> Call[list[Hold]]:
        """Lists the profile's legal holds, including lifted ones, newest first."""
        return Call("GET", "/v1/holds")

    @operation
    def lift(self, id: str) -> Call[Hold]:
        """Lifts a legal hold. Through the API, only the key that placed the hold may do this."""
        return Call("DELETE", path("/v1/holds/{}", id))
