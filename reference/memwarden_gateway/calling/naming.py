"""Turns what the flags, the headers or the credential name into whom a client acts for."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self, TypeAlias

from memwarden import InvalidObjectError
from memwarden.protocol import Json

from ..settings import Settings
from .headers import PROJECT_HEADER, SUBJECT_HEADER
from .memories import Memories, Send

Whose: TypeAlias = Literal["user", "agent", "project"]
"""Whose memory a tool set serves.

- `user`: the named subject's, and one must be named.
- `agent`: the named subject's, else the agent's own. What is named is a bound, and within it arguments may name others.
- `project`: that of the subject `custom` `project:NAME`.
"""

_PROJECT = "project:"
_DEFAULT_AGENT: str = Settings.model_fields["mcp_agent"].default


@dataclass(frozen=True)
class Named:
    """None is what nothing names."""

    subject: Json | None = None
    agent: str | None = None
    tenant: str | None = None
    project: str | None = None
    folder: Path | None = None

    @classmethod
    def by(cls, settings: Settings) -> Self:
        subject = {"kind": "user", "id": settings.mcp_subject} if settings.mcp_subject else None
        agent = settings.mcp_agent if "mcp_agent" in settings.model_fields_set else None
        return cls(subject, agent, settings.mcp_tenant, settings.mcp_project)

    def over(self, other: "Named") -> Self:
        return replace(self, **{name: value for name, value in vars(other).items() if getattr(self, name) is None})

    def memories(self, send: Send, whose: Whose) -> Memories:
        agent = self.agent or _DEFAULT_AGENT
        if whose == "agent":
            subject = self.subject or {"kind": "agent", "id": agent}
            return Memories(send, subject, agent, self.tenant, bound_subject=self.subject, bound_agent=self.agent)
        if whose == "project":
            if not self.project:
                raise _unnamed("project", f"Set the {PROJECT_HEADER} header in the client's configuration")
            subject = {"kind": "custom", "id": _PROJECT + self.project}
            user = self.subject if self.subject != subject else None
            return Memories(send, subject, agent, self.tenant, project=self.project, folder=self.folder, user=user)
        if not self.subject:
            advice = f"Set the {SUBJECT_HEADER} header in the client's configuration"
            raise _unnamed("subject", f"{advice}, use a key that is bound to a subject")
        return Memories(send, self.subject, agent, self.tenant)


def _unnamed(missing: str, advice: str) -> InvalidObjectError:
    message = f"Nothing says whose memory this is. {advice}, or start the gateway with --mcp-{missing}."
    return InvalidObjectError(message, {"reason": f"no_{missing}"})
