"""Refuses what a schema lets through but a store could not keep: NaN, NUL, lone surrogates, and excess."""

import math
import re
from typing import Any

from memwarden.protocol import Json

from ..settings import Settings
from .problems import field_path, invalid, over_limit

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]").search
_OPEN_OBJECTS = frozenset({"content", "extensions", "backend_ref", "metadata"})
_FREE_TEXT = frozenset({"statement", "excerpt", "ref", "evidence_refs", "pagination_token"})
_QUERY_TEXT = frozenset({"query", "query_text", "keywords", "reason", "title", "description"})


class _Found(Exception):
    """Collects its path as the stack unwinds, so that a clean request pays nothing for paths."""

    def __init__(self, problem: str, setting: str | None = None) -> None:
        self.problem = problem
        self.setting = setting
        self.steps: list[str | int] = []


def check_values(document: Json, settings: Settings) -> None:
    try:
        _check(document, "", 0, False, settings)
    except _Found as found:
        field = field_path(reversed(found.steps))
        if found.setting:
            raise over_limit(field, found.setting, getattr(settings, found.setting), found.problem) from None
        raise invalid(field, found.problem) from None


def _check(value: Any, name: str, depth: int, is_open: bool, settings: Settings) -> None:
    kind = type(value)
    if kind is str:
        if _UNSTORABLE(value):
            raise _Found("holds a NUL character or a lone surrogate")
        if len(value) > settings.max_id_chars and not is_open and name not in _FREE_TEXT:
            setting = "max_query_chars" if name in _QUERY_TEXT else "max_id_chars"
            if len(value) > getattr(settings, setting):
                raise _Found("characters", setting)
    elif kind is dict or kind is list:
        # Depth is counted from the open object, so that a memory fits every route or none.
        if not is_open and name in _OPEN_OBJECTS:
            depth, is_open = 0, True
        if depth >= settings.max_nesting:
            raise _Found("levels of nesting", "max_nesting")
        if name == "items" and not is_open and len(value) > settings.max_batch_items:
            raise _Found("items", "max_batch_items")
        step: Any
        for step, child in value.items() if kind is dict else enumerate(value):
            try:
                if kind is dict and _UNSTORABLE(step):
                    raise _Found("its name holds a NUL character or a lone surrogate")
                _check(child, step if kind is dict else name, depth + 1, is_open, settings)
            except _Found as found:
                found.steps.append(step)
                raise
    elif kind is float and not math.isfinite(value):
        raise _Found("is not a finite number")
