"""Adopting the records that a backend already holds, and checking each backend against the catalog."""

from typing import Any, Literal

from ._endpoint import Endpoint
from ._memory import MemoryType, Sensitivity, Subject
from ._wire import Count, Omittable, OneOrMore, Positive, Text, WireModel


class AdoptionQuery(WireModel):
    """Which of a backend's records to adopt, and how to label them. `unowned_subject` takes those with no owner."""

    backend: Omittable[Text] = None
    owners: Omittable[OneOrMore[Text]] = None
    unowned_subject: Omittable[Subject] = None
    type: Omittable[MemoryType] = None
    sensitivity: Omittable[Sensitivity] = None
    dry_run: Omittable[bool] = None
    limit: Omittable[Positive] = None
    pagination_token: Omittable[str] = None


class AdoptionItem(WireModel):
    """One record. `adoptable` is a dry run's word for `adopted`."""

    memory_id: Text
    subject: Omittable[Subject] = None
    outcome: Literal["adopted", "adoptable", "already_adopted", "skipped"]
    reason: Omittable[Text] = None


class AdoptionPage(WireModel):
    """`listed` counts other owners' records too. `total` is the whole account's, if the backend gives one."""

    backend: Text
    items: list[AdoptionItem]
    listed: Count
    total: Omittable[Count] = None
    next_token: Omittable[str] = None


class DoctorQuery(WireModel):
    limit: Omittable[Positive] = None
    pagination_token: Omittable[str] = None


class BackendHealth(WireModel):
    """What a backend says of itself, and what it is owed."""

    backend: Text
    backend_kind: Text
    is_answering: bool
    retrieval_mode: Text
    erasure: Text
    erasure_leaves: Omittable[Text] = None
    can_adopt: bool
    removals_owed: Count


class DoctorFinding(WireModel):
    """A backend that fails, or a record that is not as the catalog has it. `version` is set for an earlier one."""

    problem: Literal["failing", "missing", "altered", "unaccounted"]
    backend: Text
    tenant_id: Omittable[Text] = None
    memory_id: Omittable[Text] = None
    version: Omittable[Positive] = None
    partition: Omittable[Text] = None
    handle: Omittable[Text] = None
    message: Omittable[Text] = None


class DoctorPage(WireModel):
    """`backends` is on the first page. The counts are this page's; `not_adopted` is by backend."""

    backends: list[BackendHealth]
    findings: list[DoctorFinding]
    checked: Count
    not_adopted: dict[str, Count]
    next_token: Omittable[str] = None


ADOPT = Endpoint(
    "ext/adopt", "write", AdoptionQuery, AdoptionPage, "Govern the records that a backend holds", roles=("admin",)
)
DOCTOR = Endpoint("ext/doctor", "read", DoctorQuery, DoctorPage, "Check backends against the catalog", roles=("admin",))

ENDPOINTS: tuple[Endpoint[Any], ...] = (ADOPT, DOCTOR)
