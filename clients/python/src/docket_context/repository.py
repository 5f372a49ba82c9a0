from typing_extensions import Unpack

from ._call import Call
from ._resource import Resource, Transport, operation
from .types import Privacy, Report, TestReport
from .types.runs import FixOptions, Scope


class Repository(Resource[Transport]):
    """Edits a project. Each method returns a diff, and changes files only with `write=True`."""

    @operation
    def fix_docstrings(self, *, project: str, **options: Unpack[FixOptions]) -> Call[Report]:
        """Documents the functions, methods and classes that have no documentation."""
        return Call("POST", "/v1/runs/fix-docstrings", {"project": project, **options})

    @operation
    def fix_headers(self, *, project: str, template: str | None = None, **options: Unpack[FixOptions]) -> Call[Report]:
        """Adds or corrects file headers from a template. A model is needed only if the template has {summary}."""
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
        """Writes tests in the project's framework and style, runs them through the guard, and has failures repaired."""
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
        """Has the coder make edits, which must apply, parse and stay within the task's scope."""
        body = {"prompt": prompt, "project": project, "write": write, "repairs": repairs}
        return Call("POST", "/v1/runs/generate-code", {**body, **scope})
