from ._call import Call, path
from ._resource import Resource, Transport, operation, paged
from .types import JobReceipt, JobStatus


class Jobs(Resource[Transport]):
    @operation
    def run(self, name: str, *, dry_run: bool = False) -> Call[JobReceipt]:
        """A job that fails raises nothing: its receipt has the status `failed`."""
        return Call("POST", path("/v1/jobs/{}/run", name), {"dry_run": dry_run})

    @operation
    def run_due(self) -> Call[list[JobReceipt]]:
        return Call("POST", "/v1/jobs/run-due")

    @paged
    def receipts(self, *, page_size: int | None = None) -> Call[JobReceipt]:
        return Call("GET", "/v1/jobs/receipts", {"limit": page_size})

    @operation
    def list(self) -> Call[list[JobStatus]]:
        return Call("GET", "/v1/jobs")
