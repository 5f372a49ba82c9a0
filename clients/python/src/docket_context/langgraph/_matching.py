"""Implements LangGraph's value filters and namespace conditions, because LangGraph's own code for them is private."""

import operator
from collections.abc import Mapping
from typing import Any

from langgraph.store.base import MatchCondition

from ..errors import DocketError

_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def matches_filter(value: Mapping[str, Any], filter: Mapping[str, Any]) -> bool:
    return all(_matches(value.get(name), wanted) for name, wanted in filter.items())


def matches_condition(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    length = len(condition.path)
    if len(namespace) < length:
        return False
    labels = namespace[:length] if condition.match_type == "prefix" else namespace[len(namespace) - length :]
    return all(wanted in ("*", label) for label, wanted in zip(labels, condition.path, strict=True))


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        if any(name.startswith("$") for name in wanted):
            return all(_satisfies(value, name, operand) for name, operand in wanted.items())
        return isinstance(value, dict) and matches_filter(value, wanted)
    if isinstance(wanted, list | tuple):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(_matches, value, wanted))
    return bool(value == wanted)


def _satisfies(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in _ORDERINGS:
        raise DocketError("invalid_input", f"A filter cannot use {name}", hint="Use $eq, $ne, $gt, $gte, $lt or $lte.")
    try:
        return bool(_ORDERINGS[name](value, operand))
    except TypeError:
        # A field that is missing, or of another type, is neither greater nor less.
        return False
