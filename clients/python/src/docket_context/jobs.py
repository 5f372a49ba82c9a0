from ._call import Call, path
from ._resource import Resource, Transport, operation, paged
from .types import JobReceipt, JobStatus


class Jobs(Resource[Transport]):
    @operation
    def run(self, name: str, *, dry_run: bool = False) -> Call[JobReceipt]:
        """Runs a job now. If the job fails, its receipt has the status `failed` and no error is raised."""
        return Call("POST", path("/v1/jobs/{}/run", name), {"dry_run": dry_run})

    @operation
    def run_due(self) -> Call[list[JobReceipt]]:
        """Runs the jobs that are due and have work, and delivers pending webhook events."""
        return Call("POST", "/v1/jobs/run-due")

    @paged
    def receipts(self, *, page_size: int | None = None) -> Call[JobReceipt]:
        """Lists the receipts of jobs, newest first."""
        return Call("GET", "/v1/jobs/receipts", {"limit": page_size})

    @operation
    def list(self) -> Call[list[JobStatus]]:
        """Lists the jobs, each with its last receipt and the time at which it is next due."""
        return Call("GET", "/v1/jobs")
