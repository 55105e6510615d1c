"""The built-in policy hook, which evaluates Cedar."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from importlib.resources import files
from operator import attrgetter
from typing import Any, Literal

import cedarpy

from memwarden.protocol import AccessDecision, PolicyContext, ReturnMode
from memwarden.protocol._explaining import PolicyRule

from .checking import InvalidPolicy as InvalidPolicy
from .checking import check_rules, entities_in
from .hook import EMBED_REMOTELY, AccessRequest, denial
from .rules import Rule, split_rules


def shipped_policy(name: str) -> str:
    return files(__package__).joinpath(f"{name}.cedar").read_text(encoding="utf-8")


DEFAULT_POLICY = shipped_policy("default")

_VIEWS_RICHEST_FIRST: tuple[tuple[str, ReturnMode, Literal["allow", "summarize", "redact"]], ...] = (
    ("view_raw", "raw", "allow"),
    ("view_summary", "summary", "summarize"),
    ("view_masked", "masked", "redact"),
    ("view_metadata", "metadata_only", "redact"),
)
_HOLDABLE = ("write", "update", "expire", "revoke", "delete", "purge")
_CONTEXT_PATHS = {
    "tenant": "tenant",
    "acting_subject_kind": "context.acting_for_subject.kind",
    "acting_subject_id": "context.acting_for_subject.id",
} | {
    name: f"context.{name}"
    for name in PolicyContext.model_fields
    if name not in ("actor_agent", "acting_for_subject", "tenant_id")
}
MEMORY_LABELS = (
    *("type", "scope", "sensitivity", "retention_policy"),
    *("source_kind", "subject_kind", "subject_id", "creator"),
)


class CedarPolicy:
    def __init__(self, text: str = DEFAULT_POLICY) -> None:
        placed = split_rules(text)
        parsed = check_rules(placed)
        self.rules = [_described(name, rule, placed[name]) for name, rule in parsed.items()]
        self.templates = [rule for name, rule in placed.items() if name not in parsed]
        self._policies = cedarpy.PolicySet.from_str(text)
        self.version = "cedar:" + hashlib.sha256(text.encode()).hexdigest()[:12]
        # A fact that the policy never names cannot sway it. Leaving those out lets most requests share a cached answer.
        words = set(re.findall(r"\w+", json.dumps(parsed)))
        self._context_names = [name for name in _CONTEXT_PATHS if name in words]
        self.labels_read = tuple(name for name in MEMORY_LABELS if name in words)
        self._context_facts = _tuple_getter([_CONTEXT_PATHS[name] for name in self._context_names])
        self._memory_facts = _tuple_getter(self.labels_read)
        self._reads_findings = "findings" in words
        # A rule that permits every action was not written with review in mind.
        self._can_hold = ("Action", "propose") in entities_in(parsed)
        self.decides_remote_embedding = ("Action", EMBED_REMOTELY) in entities_in(parsed)
        self._cached = lru_cache(maxsize=10_000)(self._evaluate)

    def decide(self, request: AccessRequest) -> AccessDecision:
        memory = None if request.memory is None else self._memory_facts(request.memory)
        principal = (request.context.actor_agent, request.role)
        is_screened = self._reads_findings and request.question in ("write", "update")
        findings = frozenset(request.findings) if is_screened else ()
        facts = (principal, request.tenant, self._context_facts(request), memory, findings)
        decision = self._cached(request.question, *facts)
        if self._can_hold and decision.reason_code == "policy_denied" and request.question in _HOLDABLE:
            proposal = self._cached("propose", *facts)
            if proposal.decision == "allow":
                return denial("review_required", sorted({*decision.applied_rules, *proposal.applied_rules}))
        return decision

    def rules_named(self, names: Collection[str]) -> list[PolicyRule]:
        return [rule for rule in self.rules if rule.id in names]

    def _evaluate(
        self,
        question: str,
        principal: tuple[str, str],
        tenant: str,
        context_facts: tuple[str | None, ...],
        memory_facts: tuple[str, ...] | None,
        findings: Collection[str],
    ) -> AccessDecision:
        agent = {"type": "Agent", "id": principal[0]}
        resource = {"type": "Tenant", "id": tenant} if memory_facts is None else {"type": "Memory", "id": "memory"}
        attributes: dict[str, Any] = dict(zip(self.labels_read, memory_facts or (), strict=False))
        if "creator" in attributes:
            attributes["creator"] = {"__entity": {"type": "Agent", "id": attributes["creator"]}}
        entities = [
            {"uid": agent, "attrs": {"role": principal[1]}, "parents": []},
            {"uid": resource, "attrs": attributes, "parents": []},
        ]
        stated = zip(self._context_names, context_facts, strict=True)
        context = {**{name: fact or "" for name, fact in stated}, "findings": list(findings)}
        forbidding: list[str] = []
        for action, mode, verdict in _VIEWS_RICHEST_FIRST if question == "view" else ((question, "raw", "allow"),):
            asked = {"principal": agent, "action": {"type": "Action", "id": action}, "resource": resource}
            answer = cedarpy.is_authorized({**asked, "context": context}, self._policies, entities)
            # Cedar skips a rule that fails, and a skipped `forbid` would let the request through.
            if answer.diagnostics.errors:
                return denial("policy_error", [])
            names = answer.diagnostics.id_annotations_by_reason
            rules = [names.get(rule) or rule for rule in answer.diagnostics.reasons]
            if answer.allowed:
                reason = "allowed" if verdict == "allow" else f"policy_{mode}"
                applied = sorted({*rules, *forbidding})
                return AccessDecision(decision=verdict, reason_code=reason, applied_rules=applied, return_mode=mode)
            forbidding += rules
        return denial("policy_denied", sorted(set(forbidding)))


def _described(name: str, parsed: dict[str, Any], rule: Rule) -> PolicyRule:
    given_name = parsed.get("annotations", {}).get("id")
    return PolicyRule(id=given_name or name, effect=parsed["effect"], line=rule.line, text=rule.text)


def _tuple_getter(paths: Sequence[str]) -> Callable[[object], tuple[Any, ...]]:
    if len(paths) > 1:
        return attrgetter(*paths)
    return lambda source: tuple(attrgetter(path)(source) for path in paths) if paths else ()
