"""Replaces credentials in what comes in, and tells policy what else is there."""

from memwarden.protocol import Memory

from ..operation import Operation, Services
from .findings import Findings
from .replacing import replace_credentials


def screen(op: Operation, memory: Memory) -> Memory:
    """Returns the memory as it may be stored. The operation's later questions to policy carry its findings."""
    memory = storable(op.services, memory)
    op.findings = Findings(memory)
    return memory


def screen_as_part(op: Operation, memory: Memory) -> Memory:
    """For one memory of an import, which stands or falls as a whole: its findings join those of the others."""
    if not isinstance(op.findings, Findings):
        return screen(op, memory)
    memory = storable(op.services, memory)
    op.findings.include(memory)
    return memory


def storable(services: Services, memory: Memory) -> Memory:
    if services.settings.credentials == "keep":
        return memory
    return replace_credentials(memory, services.ledger.hasher)
