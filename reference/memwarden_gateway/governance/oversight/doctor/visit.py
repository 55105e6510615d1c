"""What one page of the doctor's round has found, and its way to the backends."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from memwarden import BackendError
from memwarden.protocol._backends import DoctorFinding, DoctorPage
from memwarden_adapters import Adapter
from memwarden_adapters.calling import call_backend
from memwarden_adapters.router import HOLDING

from ...core.operation import Operation

T = TypeVar("T")


class Visit:
    def __init__(self, op: Operation, limit: int, failing: list[str]) -> None:
        self.op = op
        self.router = op.services.router
        self.members = self.router.members()
        self.limit = limit
        self.failing = failing
        """Reported once, and then left alone: that a backend is down says nothing of its records."""
        self.page = DoctorPage(backends=[], findings=[], checked=0, not_adopted={})

    async def ask(self, name: str, call: Callable[[Adapter], Awaitable[T]]) -> T | None:
        """None if the backend is failing."""
        if name in self.failing:
            return None
        member = self.router.adapter(HOLDING) if name == HOLDING else self.members.get(name)
        try:
            if member is None:
                raise BackendError(f"Memories are kept in {name}, which is no longer among the backends.")
            return await call_backend(name, call(member))
        except BackendError as error:
            self.failing.append(name)
            self.page.findings.append(DoctorFinding(problem="failing", backend=name, message=error.message))
            return None
