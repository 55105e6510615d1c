"""Writes a gateway's memories as JSON Lines."""

import json
from dataclasses import dataclass, field
from typing import IO

from memwarden.protocol import Memory

from ..output import counted, fail, progress, warn
from .reading import DEFAULT_TENANT, Visitor, is_about, is_damaged, is_redacted

_NAMED = 20


@dataclass
class Exported:
    exported: int = 0
    redacted: int = 0
    damaged: int = 0
    damaged_ids: list[str] = field(default_factory=list)
    """The first few."""
    tenants: dict[str, int] = field(default_factory=dict)

    def count(self, tenant: str, memory: Memory) -> None:
        self.exported += 1
        self.tenants[tenant] += 1
        if is_damaged(memory.backend_ref):
            self.damaged += 1
            self.damaged_ids += [memory.memory_id] * (self.damaged <= _NAMED)
        elif is_redacted(memory.backend_ref):
            self.redacted += 1


def export_to(
    output: IO[bytes], gateway: Visitor, tenant: str | None, *, all_tenants: bool, include_inactive: bool
) -> Exported:
    home = tenant or DEFAULT_TENANT
    sizes = gateway.tenant_sizes(home)
    if sizes is None and all_tenants:
        fail("--all-tenants needs an admin's key: see --data-dir and --api-key")
    result = Exported(tenants=dict.fromkeys(sizes or () if all_tenants else [home], 0))
    total = sum(sizes.get(name, 0) for name in result.tenants) if sizes else None
    encode = _for_a_terminal if output.isatty() else _as_json
    with progress("Exporting", total, is_wanted=not output.isatty()) as advance:
        for name in result.tenants:
            for page in gateway.pages(name, include_inactive=include_inactive):
                for memory in page:
                    if is_about(memory, gateway.subject):
                        output.write(encode(memory) + b"\n")
                        result.count(name, memory)
                advance(len(page))
    output.flush()
    if sizes is None and not gateway.subject:
        warn("Without an admin's key, a Memwarden gives only what an agent may read: see --subject and --data-dir.")
    if not (tenant or all_tenants) and (others := sum(name != home for name in sizes or ())):
        warn(f"{counted(others, 'other tenant was', 'other tenants were')} left out: see --tenant and --all-tenants.")
    return result


def _as_json(memory: Memory) -> bytes:
    return memory.__pydantic_serializer__.to_json(memory, exclude_unset=True)


def _for_a_terminal(memory: Memory) -> bytes:
    """JSON lets some terminal codes through unless all that is not ASCII is escaped."""
    return json.dumps(memory.to_wire()).encode()
