from typing import Literal

from typing_extensions import Unpack

from ._call import Call, path
from ._resource import Resource, Transport, operation
from .types import Answer, Automation, Coded, Resumed, Turn
from .types.runs import AskOptions, RunOptions


class Runner(Resource[Transport]):
    @operation
    def ask(self, prompt: str, **options: Unpack[AskOptions]) -> Call[Answer]:
        """Answers a question over the project and memory."""
        return Call("POST", "/v1/runs/ask", {"prompt": prompt, **options})

    @operation
    def chat(self, prompt: str, **options: Unpack[AskOptions]) -> Call[Turn]:
        """Takes one turn of a conversation. Pass the answer's `sessionId` as `session_id` for the next."""
        return Call("POST", "/v1/runs/chat", {"prompt": prompt, **options})

    @operation
    def study(
        self,
        prompt: str,
        *,
        style: Literal["normal", "short", "deep", "quiz"] | None = None,
        **options: Unpack[AskOptions],
    ) -> Call[Answer]:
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
        body = {"prompt": prompt, "session_id": session_id, "language": language, "review": review, "code": code}
        return Call("POST", "/v1/runs/code", {**body, **options})

    @operation
    def automation(self, prompt: str, *, execute: bool = False, **options: Unpack[RunOptions]) -> Call[Automation]:
        """Plans steps and rates each. Only with `execute` are they run."""
        return Call("POST", "/v1/runs/automation", {"prompt": prompt, "execute": execute, **options})

    @operation
    def resume(self, id: str, *, execute: bool | None = None) -> Call[Resumed]:
        """Goes on with a run that waited for an approval, or with `execute` does what a run only showed."""
        return Call("POST", path("/v1/runs/{}/resume", id), {"execute": execute})
