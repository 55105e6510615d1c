"""Adoption, and the check of the backends."""

from __future__ import annotations

from .._calling import Calling, Context, Reply, as_payload
from .._steps import operation
from ..protocol import Json, _backends
from ..protocol._backends import AdoptionPage, AdoptionQuery, DoctorPage, DoctorQuery


class BackendsOperations(Calling):
    @operation
    def adopt_records(
        self, policy_context: Context, query: AdoptionQuery | Json | None = None, *, request_id: str | None = None
    ) -> Reply[AdoptionPage]:
        """Adopt one page of the records that a backend held before the gateway came."""
        return self._call(_backends.ADOPT, policy_context, as_payload(query), request_id)

    @operation
    def check_backends(
        self, policy_context: Context, query: DoctorQuery | Json | None = None, *, request_id: str | None = None
    ) -> Reply[DoctorPage]:
        """Return one page of the comparison of every backend with the catalog."""
        return self._call(_backends.DOCTOR, policy_context, as_payload(query), request_id)
