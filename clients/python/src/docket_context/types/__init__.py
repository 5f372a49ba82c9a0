"""The API's JSON as typed dictionaries. Keys are in camelCase, as they are sent."""

from .common import Caller, Role, Speaker, Time, Trust
from .context import (
    Excluded,
    Packet,
    PacketItem,
    PacketReceipt,
    PacketSummary,
    Part,
    Policy,
    Privacy,
    Task,
    TaskInput,
    Tool,
)
from .memory import Block, Change, Commit, CommitReceipt, CommitSummary, Edit, FoundItem, Item, Provenance, Tier
from .sessions import ExportedPack, FoundMessage, Message, NewMessage, PackSummary, Session, ToolCall

__all__ = [
    "Block",
    "Caller",
    "Change",
    "Commit",
    "CommitReceipt",
    "CommitSummary",
    "Edit",
    "Excluded",
    "ExportedPack",
    "FoundItem",
    "FoundMessage",
    "Item",
    "Message",
    "NewMessage",
    "PackSummary",
    "Packet",
    "PacketItem",
    "PacketReceipt",
    "PacketSummary",
    "Part",
    "Policy",
    "Privacy",
    "Provenance",
    "Role",
    "Session",
    "Speaker",
    "Task",
    "TaskInput",
    "Tier",
    "Time",
    "Tool",
    "ToolCall",
    "Trust",
]
