from typing_extensions import Unpack

from ._call import Call
from ._resource import Resource, Transport, operation
from .types import Privacy, Report, TestReport
from .types.runs import FixOptions, Scope


class Repository(Resource[Transport]):
    """Each method gives a diff, and changes files only with `write=True`."""

    @operation
    def fix_docstrings(self, *, project: str, **options: Unpack[FixOptions]) -> Call[Report]:
        return Call("POST", "/v1/runs/fix-docstrings", {"project": project, **options})

    @operation
    def fix_headers(self, *, project: str, template: str | None = None, **options: Unpack[FixOptions]) -> Call[Report]:
        return Call("POST", "/v1/runs/fix-headers", {"project": project, "template": template, **options})

    @operation
    def generate_tests(
        self,
        target: str,
        *,
        project: str,
        write: bool | None = None,
        out: str | None = None,
        command: str | None = None,
        repairs: int | None = None,
        privacy: Privacy | None = None,
        guidance: str | None = None,
    ) -> Call[TestReport]:
        body = {"target": target, "project": project, "write": write, "out": out, "command": command}
        return Call(
            "POST", "/v1/runs/generate-tests", {**body, "repairs": repairs, "privacy": privacy, "guidance": guidance}
        )

    @operation
    def generate_code(
        self,
        prompt: str,
        *,
        project: str,
        write: bool | None = None,
        repairs: int | None = None,
        **scope: Unpack[Scope],
    ) -> Call[Report]:
        body = {"prompt": prompt, "project": project, "write": write, "repairs": repairs}
        return Call("POST", "/v1/runs/generate-code", {**body, **scope})
