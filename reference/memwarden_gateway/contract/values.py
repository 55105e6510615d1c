"""Refuses what a schema lets through but a store could not keep: NaN, NUL, lone surrogates, and excess."""

import re
import sys
from typing import Any

from ..settings import Settings
from .problems import field_path, invalid, over_limit

_LONE_SURROGATE = re.compile("[\ud800-\udfff]").search
_LARGEST_NUMBER = sys.float_info.max
_OPEN_OBJECTS = frozenset({"content", "extensions", "backend_ref", "metadata"})
_FREE_TEXT = frozenset({"statement", "excerpt", "ref", "evidence_refs", "pagination_token", "cursor"})
_QUERY_TEXT = frozenset({"query", "query_text", "keywords", "reason", "title", "description", "value"})
_COUNTED_LISTS = frozenset({"items", "derived_from"})


class _Found(Exception):
    """Collects its path as the stack unwinds, so that a clean request pays nothing for paths."""

    def __init__(self, problem: str, setting: str | None = None) -> None:
        self.problem = problem
        self.setting = setting
        self.steps: list[str | int] = []


def check_values(document: Any, settings: Settings) -> None:
    if type(document) is not dict:
        raise invalid("body", "is not a JSON object")
    try:
        _check(document, "", 1, None, settings)
    except _Found as found:
        field = field_path(reversed(found.steps))
        if found.setting:
            raise over_limit(field, found.setting, getattr(settings, found.setting), found.problem) from None
        raise invalid(field, found.problem) from None


def _check(container: Any, name: str, depth: int, room: int | None, settings: Settings) -> int | None:
    """Inside an open object, `room` is how many more values could fit in a memory. Returns what is left of it."""
    if depth > settings.max_nesting:
        raise _Found("levels of nesting", "max_nesting")
    if room is not None and (room := room - len(container)) < 0:
        raise _Found("bytes", "max_memory_bytes")
    if room is None and name in _COUNTED_LISTS and len(container) > settings.max_batch_items:
        raise _Found("items", "max_batch_items")
    is_object = type(container) is dict
    if is_object and ("\0" in (keys := "".join(container)) or (not keys.isascii() and _LONE_SURROGATE(keys))):
        raise _Found("has a key with a NUL character or a lone surrogate")
    longest_id = settings.max_id_chars
    step: Any = None
    try:
        for step, value in container.items() if is_object else enumerate(container):
            kind, field = type(value), step if is_object else name
            if kind is str:
                if "\0" in value or (not value.isascii() and _LONE_SURROGATE(value)):
                    raise _Found("holds a NUL character or a lone surrogate")
                if len(value) > longest_id and room is None:
                    _check_length(value, field, settings)
            elif kind is dict or kind is list:
                if room is None and field in _OPEN_OBJECTS:
                    # Depth is counted from here, so that a memory fits every route or none.
                    _check(value, field, 1, settings.max_memory_bytes // 2, settings)
                else:
                    room = _check(value, field, depth + 1, room, settings)
            elif value is not None and not -_LARGEST_NUMBER <= value <= _LARGEST_NUMBER:
                raise _Found("is not a finite number within the range of a double")
    except _Found as found:
        found.steps.append(step)
        raise
    return room


def _check_length(text: str, field: str, settings: Settings) -> None:
    setting = "max_query_chars" if field in _QUERY_TEXT else "max_id_chars"
    if field not in _FREE_TEXT and len(text) > getattr(settings, setting):
        raise _Found("characters", setting)
