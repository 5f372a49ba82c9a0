"""A session for the OpenAI Agents SDK. It needs the extra `openai-agents`."""

from .session import DocketSession

__all__ = ["DocketSession"]
