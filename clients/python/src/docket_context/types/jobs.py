from typing import Literal

from typing_extensions import TypedDict


class JobReceipt(TypedDict):
    job: str
    status: Literal["ran", "failed", "skipped"]
    dryRun: bool
    summary: str
    items: list[str]
    commits: list[str]
    problems: list[str]
    startedAt: str
    finishedAt: str


class JobStatus(TypedDict):
    name: str
    description: str
    everySeconds: int
    dueAt: str
    running: bool
    last: JobReceipt | None
