from typing import Literal

from typing_extensions import Unpack

from ._call import Call, path
from ._resource import Resource, Transport, operation
from .types import Answer, Automation, Coded, Resumed, Turn
from .types.runs import AskOptions, RunOptions


class Runner(Resource[Transport]):
    @operation
    def ask(self, prompt: str, **options: Unpack[AskOptions]) -> Call[Answer]:
        """Answers a question from the project and memory."""
        return Call("POST", "/v1/runs/ask", {"prompt": prompt, **options})

    @operation
    def chat(self, prompt: str, **options: Unpack[AskOptions]) -> Call[Turn]:
        """Takes one turn of a conversation. Pass the result's `sessionId` as `session_id` to continue it."""
        return Call("POST", "/v1/runs/chat", {"prompt": prompt, **options})

    @operation
    def study(
        self,
        prompt: str,
        *,
        style: Literal["normal", "short", "deep", "quiz"] | None = None,
        **options: Unpack[AskOptions],
    ) -> Call[Answer]:
        """Has the tutor explain a topic from the project's files and memory."""
        return Call("POST", "/v1/runs/study", {"prompt": prompt, "style": style, **options})

    @operation
    def code(
        self,
        prompt: str,
        *,
        session_id: str | None = None,
        language: str | None = None,
        review: bool | None = None,
        code: str | None = None,
        **options: Unpack[RunOptions],
    ) -> Call[Coded]:
        """Has the coder write code and the judge score it. Doubtful code is escalated to the reviewer."""
        body = {"prompt": prompt, "session_id": session_id, "language": language, "review": review, "code": code}
        return Call("POST", "/v1/runs/code", {**body, **options})

    @operation
    def automation(self, prompt: str, *, execute: bool = False, **options: Unpack[RunOptions]) -> Call[Automation]:
        """Has the planner turn a task into steps, and rates each step. With `execute`, it also runs them."""
        return Call("POST", "/v1/runs/automation", {"prompt": prompt, "execute": execute, **options})

    @operation
    def resume(self, id: str, *, execute: bool | None = None) -> Call[Resumed]:
        """Resumes a run that waited for an approval.

        With `execute`, it carries out a run that only showed a preview.
        """
        return Call("POST", path("/v1/runs/{}/resume", id), {"execute": execute})
