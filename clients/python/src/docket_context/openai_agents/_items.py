"""Turns each of the SDK's items into one Docket message, and back.

An item's text becomes the message's content, so that Docket can search it and learn from it. The provider also needs
the other fields, such as the ids that link a reply to its reasoning, so they are stored as a source of the message.
"""

from copy import deepcopy
from typing import Any

from .._masked_json import from_masked_json, to_json
from ..types import Message, NewMessage, Speaker

Item = dict[str, Any]

_MEDIA_TYPE = "application/vnd.openai-agents.item+json"
_WHOLE_ITEM_PREFIX = "agents_sdk."
# A source's id can hold 4,096 UTF-16 units. The margin is for placeholders, which can be longer than their secrets.
_MAX_EXTRA_FIELDS_LENGTH = 3000
_ROLES: dict[str, Speaker] = {"user": "user", "assistant": "assistant", "system": "system", "developer": "system"}


def to_message(item: Item) -> NewMessage:
    rest = deepcopy(item)
    message = _take_text(rest)
    if message is not None:
        if [item] == _plain_items(message):
            return message
        if len(rest_json := to_json(rest)) <= _MAX_EXTRA_FIELDS_LENGTH:
            source = {"type": "artifact", "name": "Agents SDK item", "mediaType": _MEDIA_TYPE, "id": rest_json}
            return {**message, "usedSources": [source]}
    # Any other item is stored whole as a tool result, so that it gets the lowest trust and is not recalled.
    return {"role": "tool", "name": _WHOLE_ITEM_PREFIX + (item.get("type") or "message"), "content": to_json(item)}


def to_items(message: Message) -> list[Item]:
    """Converts a message to items. A message that another program appended may yield several."""
    owner = f"Message {message['id']}"
    is_uncalled_tool = message["role"] == "tool" and message["toolCallId"] is None
    if is_uncalled_tool and (message["name"] or "").startswith(_WHOLE_ITEM_PREFIX):
        return [from_masked_json(message["content"], owner)]
    for source in message["usedSources"]:
        if source.get("mediaType") == _MEDIA_TYPE:
            return [_put_text(from_masked_json(source["id"], owner), message)]
    return _plain_items(message)


def _plain_items(message: NewMessage | Message) -> list[Item]:
    role, content = message["role"], message["content"]
    if role == "tool":
        return [{"type": "function_call_output", "call_id": message.get("toolCallId"), "output": content}]
    calls = [
        {"type": "function_call", "call_id": call["id"], "name": call["name"], "arguments": call["arguments"]}
        for call in message.get("toolCalls", [])
    ]
    return [{"role": role, "content": content}, *calls] if content or not calls else calls


def _take_text(item: Item) -> NewMessage | None:
    """Moves an item's text into a message. Returns None if the item does not have exactly one text."""
    kind = item.get("type") or "message"
    if kind == "function_call":
        id, name, arguments = item["call_id"], item["name"], item.pop("arguments")
        return {"role": "assistant", "content": "", "toolCalls": [{"id": id, "name": name, "arguments": arguments}]}
    if kind == "function_call_output" and isinstance(item["output"], str):
        return {"role": "tool", "toolCallId": item["call_id"], "content": item.pop("output")}
    if kind != "message" or item.get("role") not in _ROLES:
        return None
    if isinstance(item["content"], str):
        return {"role": _ROLES[item["role"]], "content": item.pop("content")}
    parts = _text_parts(item)
    return {"role": _ROLES[item["role"]], "content": parts[0].pop("text")} if len(parts) == 1 else None


def _put_text(item: Item, message: Message) -> Item:
    if item.get("type") == "function_call":
        item["arguments"] = message["toolCalls"][0]["arguments"]
    elif item.get("type") == "function_call_output":
        item["output"] = message["content"]
    elif "content" in item:
        _text_parts(item)[0]["text"] = message["content"]
    else:
        item["content"] = message["content"]
    return item


def _text_parts(item: Item) -> list[Item]:
    return [part for part in item["content"] if part.get("type") in ("input_text", "output_text")]
