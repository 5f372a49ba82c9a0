from ._call import Call, path
from ._resource import Resource, Transport, operation, paged
from .types import ApiKey, CreatedKey, ProfileSummary, Role, Time


class Keys(Resource[Transport]):
    @operation
    def create(
        self, role: Role, *, name: str | None = None, prefix: str | None = None, expires_at: Time | None = None
    ) -> Call[CreatedKey]:
        """Creates an API key. The result's `key` is returned only this once."""
        return Call("POST", "/v1/keys", {"role": role, "name": name, "prefix": prefix, "expires_at": expires_at})

    @operation
    def revoke(self, id: str) -> Call[ApiKey]:
        """Revokes an API key, at once and on every replica."""
        return Call("DELETE", path("/v1/keys/{}", id))

    @paged
    def list(self, *, page_size: int | None = None) -> Call[ApiKey]:
        """Lists API keys, newest first."""
        return Call("GET", "/v1/keys", {"limit": page_size})


class Profiles(Resource[Transport]):
    @paged
    def list(self, *, starting_with: str | None = None, page_size: int | None = None) -> Call[ProfileSummary]:
        """Lists the profiles that the caller can access, sorted by name."""
        return Call("GET", "/v1/profiles", {"starting_with": starting_with, "limit": page_size})
