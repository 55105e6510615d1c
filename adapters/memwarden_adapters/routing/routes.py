"""Which backends take a record."""

from collections.abc import Collection
from dataclasses import dataclass

from ..interface import Labels


@dataclass(frozen=True, slots=True, kw_only=True)
class Route:
    """It takes a record that meets all of its conditions. One that is empty is met by any."""

    to: str
    mirrors: Collection[str] = ()
    tenant: Collection[str] = ()
    type: Collection[str] = ()
    sensitivity: Collection[str] = ()
    data_zone: Collection[str] = ()
    """Case-folded."""

    def takes(self, labels: Labels | None) -> bool:
        conditions = (self.tenant, self.type, self.sensitivity, self.data_zone)
        if labels is None:
            return not any(conditions)
        values = (labels.tenant, labels.type, labels.sensitivity, (labels.data_zone or "").strip().casefold())
        return all(value in wanted for wanted, value in zip(conditions, values, strict=True) if wanted)
