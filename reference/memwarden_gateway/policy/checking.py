"""Refuses a Cedar text that could not do what its author meant, and says at which line."""

import json
import re
from collections.abc import Iterator
from importlib.resources import files
from typing import Any, get_args

import cedarpy

from .hook import Finding
from .rules import Rule

_SCHEMA = files(__package__).joinpath("schema.cedarschema").read_text(encoding="utf-8")
_WITHOUT_OPTIONAL_ACTIONS = _SCHEMA[: _SCHEMA.index("// Optional actions")]
_FINDINGS = {".": {"left": {"Var": "context"}, "attr": "findings"}}


class InvalidPolicy(Exception):
    def __init__(self, *problems: str) -> None:
        super().__init__(problems[0])
        self.problems = problems


def check_rules(rules: dict[str, Rule]) -> dict[str, Any]:
    """Returns each rule in Cedar's JSON form. A template has none, since nothing links it."""
    parsed, problems = {}, []
    for name, rule in rules.items():
        try:
            if document := _checked(rule.text):
                parsed[name] = document
        except InvalidPolicy as error:
            problems.append(f"the rule at line {rule.line}: {error}")
    if problems:
        raise InvalidPolicy(*problems)
    if not any(document["effect"] == "permit" for document in parsed.values()):
        raise InvalidPolicy("it has no permit rule, so it would deny every request")
    return parsed


def entities_in(document: Any) -> set[tuple[str, str]]:
    return {(node["type"], node["id"]) for node in _objects(document) if node.keys() == {"type", "id"}}


def _checked(text: str) -> Any:
    errors = cedarpy.validate_policies(text, _SCHEMA).errors
    # A rule that is sound for the other actions loads. Where it fails on an optional one, that is denied.
    if errors and not cedarpy.validate_policies(text, _WITHOUT_OPTIONAL_ACTIONS).validation_passed:
        # Cedar gives its errors in no fixed order, and this one is only ever the result of another.
        causes = sorted((error.error for error in errors), key=lambda cause: ("applicable action" in cause, cause))
        raise InvalidPolicy(re.sub(r"^for policy `policy0`, ", "", " ".join(causes[0].split())))
    document = json.loads(cedarpy.policies_to_json_str(text))["staticPolicies"].get("policy0")
    if any(kind == "Memory" for kind, _ in entities_in(document)):
        raise InvalidPolicy('it names a memory by id (Memory::"..."), but policy is shown only its labels')
    for node in _objects(document):
        if node.get("left") == _FINDINGS:
            for value in (each["Value"] for each in _objects(node.get("right")) if "Value" in each):
                if value not in get_args(Finding):
                    raise InvalidPolicy(f"{value!r} is not a finding; they are {', '.join(get_args(Finding))}")
    return document


def _objects(node: Any) -> Iterator[dict[str, Any]]:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if isinstance(node, dict):
            yield node
            waiting += node.values()
        elif isinstance(node, list):
            waiting += node
