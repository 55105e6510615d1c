"""Goes on past a memory that cannot be changed, and keeps what a reply needs to say so."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from memwarden import InvalidObjectError, MGPError, PolicyDeniedError
from memwarden.protocol import Json

_UNAUTHENTICATED = 401


@dataclass
class Outcomes:
    done: list[str] = field(default_factory=list)
    left_alone: list[Json] = field(default_factory=list)
    reviews: list[str] = field(default_factory=list)

    @contextmanager
    def of(self, memory_id: str, *, unless: tuple[type[MGPError], ...] = (), is_only: bool = False) -> Iterator[None]:
        """An error in `unless` means that there was nothing to do. The error of the only change is the request's."""
        try:
            yield
        except unless:
            pass
        except MGPError as error:
            is_about_request = isinstance(error, InvalidObjectError) or error.status == _UNAUTHENTICATED
            if (is_only or is_about_request) and not self.done:
                raise
            reason = error.details.get("reason", "refused")
            self.left_alone.append(
                {"memory_id": memory_id, "error_code": error.code, "reason": reason, "message": error.message}
            )
            if review_id := error.details.get("review_id"):
                self.reviews.append(review_id)
        else:
            self.done.append(memory_id)

    def could_not_see(self, memory_id: str) -> None:
        message = "The rule tests a part of this memory that is hidden, so only its id can select it."
        self.left_alone.append(
            {"memory_id": memory_id, "error_code": PolicyDeniedError.code, "reason": "redacted", "message": message}
        )

    def shortfall(self, failures: list[str]) -> Json:
        """Fields for a reply that is open to them. A complete result has none."""
        fields = {"left_alone": self.left_alone, "partial": failures}
        return {name: value for name, value in fields.items() if value}
