from datetime import datetime
from typing import Literal

from typing_extensions import TypedDict

Role = Literal["owner", "agent", "system", "auditor"]
Speaker = Literal["system", "user", "assistant", "tool"]
Trust = Literal["owner", "agent", "external"]
Time = datetime | str


class Caller(TypedDict):
    profile: str
    role: Role
    actor: str
    prefix: str | None
    projects: list[str]
    tools: bool
