"""A store for LangGraph. It needs the extra `langgraph`."""

from .store import DocketStore

__all__ = ["DocketStore"]
