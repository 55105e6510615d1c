"""What a program can import, and how it can call it."""

import dataclasses
import importlib
import inspect
import typing
from functools import cached_property

from pydantic import BaseModel

from .facts import NEEDS

MODULES = (
    "memwarden",
    "memwarden.protocol",
    "memwarden.bridge",
    "memwarden.langgraph",
    "memwarden.memorywire",
    "memwarden_adapters",
    "memwarden_compliance.adapters",
    "memwarden_gateway.policy",
)
_PROTOCOL_METHODS = {"__enter__", "__exit__", "__aenter__", "__aexit__", "__iter__", "__aiter__", "__call__"}


def python_names(modules=MODULES):
    modules = map(importlib.import_module, modules)
    exported = {f"{module.__name__}.{name}": getattr(module, name) for module in modules for name in module.__all__}
    classes = set(filter(inspect.isclass, exported.values()))
    surface = {}
    for name, value in exported.items():
        surface |= _of_class(name, value, classes) if inspect.isclass(value) else describe(name, value)
    return surface


def describe(name, value):
    if inspect.isroutine(value):
        return {name: _of_call(value)}
    return {name: {repr(each) for each in typing.get_args(value) if typing.get_origin(value) is typing.Literal}}


def _of_class(name, cls, exported):
    """Its own bases that are not exported may be rearranged, so their members count as its own."""
    ours = [base for base in cls.__mro__ if base.__module__.split(".")[0] == cls.__module__.split(".")[0]]
    public_bases = [base for base in cls.__mro__[1:-1] if base in exported or base not in ours]
    inherited = {each for base in public_bases for each in base.__mro__}
    facts = {f"is {base.__name__}" for base in public_bases if base is not typing.Generic}
    facts |= {f"{NEEDS}an override of {method}" for method in getattr(cls, "__abstractmethods__", ())}
    if issubclass(cls, BaseModel):
        facts |= {f".{field}" for field in cls.model_fields}
        facts |= {NEEDS + field for field, info in cls.model_fields.items() if info.is_required()}
    elif any("__init__" in vars(base) or "_fields" in vars(base) for base in ours):
        facts |= _of_call(cls)
    if dataclasses.is_dataclass(cls):
        facts |= {f".{field.name}" for field in dataclasses.fields(cls) if not field.name.startswith("_")}
    surface = {name: facts}
    for member in {member for base in ours if base not in inherited for member in vars(base)}:
        if member in _PROTOCOL_METHODS or not member.startswith(("_", "model_", "test_")):
            value = getattr(cls, member)
            if inspect.isroutine(value) and not isinstance(value, cached_property):
                surface[f"{name}.{member}"] = _of_call(value)
            else:
                facts.add(f".{member}")
    return surface


def _of_call(function):
    facts = {"async" if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function) else "sync"}
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for position, each in enumerate(parameters):
        if each.name.startswith("_"):
            continue
        if each.kind is each.VAR_POSITIONAL:
            facts.add("*")
        elif each.kind is each.VAR_KEYWORD:
            facts |= _keywords(each.annotation)
        else:
            facts.add(each.name)
            if each.kind is not each.KEYWORD_ONLY:
                facts.add(f"{each.name} at {position}")
            if each.default is each.empty:
                facts.add(NEEDS + each.name)
            elif isinstance(each.default, str | int | float):
                facts.add(f"{each.name}={each.default!r}")
    return facts


def _keywords(annotation):
    return (
        set(typing.get_args(annotation)[0].__annotations__)
        if typing.get_origin(annotation) is typing.Unpack
        else {"**"}
    )
