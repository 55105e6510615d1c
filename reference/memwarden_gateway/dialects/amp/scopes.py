"""Where a scope's memories are kept, and how they are told from the others that are kept there."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from memwarden.protocol import Json

from ...calling.memories import Memories
from ...contract.problems import invalid
from ..selections import field_test, view_test
from .requests import Scoped

Scope: TypeAlias = dict[str, str]

SCOPE = "amp:scope"
# Matching is on digests, since screening may replace an id that looks like a credential.
SCOPE_DIGESTS = "amp:scope_digests"

_ISOLATING = ("agent_id", "user_id", "group_id", "workspace_id")
_TEAMS = {"group_id": "group:", "workspace_id": "workspace:"}
_SUBJECT_KINDS = {"user_id": "user", "session_id": "session", "org_id": "org"}


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def extension_test(*path: str, operator: str = "eq", value: Any = None) -> Json:
    return field_test(["extensions", *path], operator, value)


def scope_of(asked: Scoped) -> Scope:
    flat = {"agent_id": asked.agent_id} if asked.agent_id else {}
    scope: Scope = asked.scope.model_dump(exclude_none=True) if asked.scope else flat
    if not any(key in scope for key in _ISOLATING):
        raise invalid("scope", f"needs at least one of {', '.join(_ISOLATING)}. A flat agent_id also serves")
    return scope


def scope_shown(found: Json) -> Scope:
    """What AMP stored, or else what a memory's subject and creator amount to."""
    memory = found["memory"]
    extensions, kind, name = memory.get("extensions", {}), memory["subject"]["kind"], memory["subject"]["id"]
    if SCOPE_DIGESTS in extensions and isinstance(extensions.get(SCOPE), dict):
        return dict(extensions[SCOPE])
    scope = {"agent_id": name if kind == "agent" else found["creator"]}
    scope |= {key: name for key, its_kind in _SUBJECT_KINDS.items() if kind == its_kind}
    teams = _TEAMS.items() if kind == "custom" else ()
    return scope | {key: name.removeprefix(prefix) for key, prefix in teams if name.startswith(prefix)}


@dataclass(frozen=True)
class Place:
    """A scope, and the caller who acts in it."""

    scope: Scope
    caller: Memories
    subject: Json
    """Of the memories that are written here."""
    mgp_scope: str

    @staticmethod
    def of(memories: Memories, scope: Scope) -> "Place":
        team = next((prefix + scope[key] for key, prefix in _TEAMS.items() if key in scope), None)
        if "user_id" in scope:
            subject, mgp_scope = {"kind": "user", "id": scope["user_id"]}, "user"
        elif team:
            subject, mgp_scope = memories.bound_subject or {"kind": "custom", "id": team}, "shared_team"
        elif memories.bound_subject:
            # An agent serves many people, and what one person's client tells it must not reach the others.
            subject, mgp_scope = memories.bound_subject, "user"
        else:
            subject, mgp_scope = {"kind": "agent", "id": scope["agent_id"]}, "agent"
        return Place(scope, memories.acting_as(agent=scope.get("agent_id"), subject=subject), subject, mgp_scope)

    def narrowed(self, scope: Scope) -> "Place":
        return Place.of(self.caller, scope)

    def acting_on(self, found: Json) -> "Place":
        """To change a memory that this scope matches, which may be about a user whom it does not name."""
        subject = self.caller.bound_subject or found["memory"]["subject"]
        return replace(self, caller=self.caller.acting_as(subject=subject))

    def labels(self) -> Json:
        return {SCOPE: self.scope, SCOPE_DIGESTS: {key: digest(value) for key, value in self.scope.items()}}

    def selection(self, of_ours: Sequence[Json] = (), of_others: Sequence[Json] = ()) -> Json:
        """The memories that match. The further tests are for those that AMP wrote, and for the rest."""
        ours = [extension_test(SCOPE_DIGESTS, key, value=digest(value)) for key, value in self.scope.items()]
        not_ours = extension_test(SCOPE_DIGESTS, operator="absent")
        groups = [[*ours, *of_ours], *([not_ours, *group, *of_others] for group in self._as_labels())]
        if "user_id" in self.scope:
            return {"subject": self.subject, "where_any": groups}
        return {"across": "own_writes", "where_any": groups}

    def _as_labels(self) -> list[list[Json]]:
        """The reverse of `scope_shown`: the ways in which a subject and a creator can amount to this scope."""
        subjects = [{"kind": kind, "id": self.scope[key]} for key, kind in _SUBJECT_KINDS.items() if key in self.scope]
        subjects += [{"kind": "custom", "id": at + self.scope[key]} for key, at in _TEAMS.items() if key in self.scope]
        if "app_id" in self.scope or len(subjects) > 1:
            return []
        about = [field_test(["subject"], "eq", subject) for subject in subjects]
        if (agent := self.scope.get("agent_id")) is None:
            return [about]
        its_own = field_test(["subject"], "eq", {"kind": "agent", "id": agent})
        created = [view_test(["creator"], "eq", agent), field_test(["subject", "kind"], "ne", "agent")]
        return [[*about, its_own], [*about, *created]]
