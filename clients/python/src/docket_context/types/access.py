from typing import Literal

from typing_extensions import TypedDict

from .common import Role


class ProfileSummary(TypedDict):
    name: str
    entries: int
    updatedAt: str


class ApiKey(TypedDict):
    id: str
    name: str
    role: Role
    profile: str
    prefix: str | None
    status: Literal["active", "expired", "revoked"]
    createdAt: str
    expiresAt: str | None


class CreatedKey(ApiKey):
    key: str
