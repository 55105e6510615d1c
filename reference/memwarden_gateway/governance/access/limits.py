"""Rate limits, counted in this process."""

import math
from collections import OrderedDict

from memwarden import PolicyDeniedError

from ...clock import SECOND, Clock
from ...settings import Settings
from ..core.identity import ADMIN, Identity

_MINUTE = 60 * SECOND
_MOST_NAMES = 100_000


class Allowances:
    """A token bucket for each name. It holds a minute's worth, and refills evenly."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._spent: OrderedDict[str, tuple[int, int]] = OrderedDict()
        """How much and as of when, least recently used first. A request costs `_MINUTE`, so that sums are exact."""

    def take(self, name: str, per_minute: int) -> int:
        """Returns 0, or else takes nothing and returns how many seconds to wait."""
        now = self._clock()
        spent, then = self._spent.pop(name, (0, now))
        spent = max(0, spent - max(0, now - then) * per_minute)
        excess = spent + _MINUTE - per_minute * _MINUTE
        self._spent[name] = (spent if excess > 0 else spent + _MINUTE, now)
        if len(self._spent) > _MOST_NAMES:
            self._spent.popitem(last=False)
        return math.ceil(excess / per_minute / SECOND) if excess > 0 else 0


def limit_of(identity: Identity, settings: Settings) -> int | None:
    return None if identity is ADMIN else identity.requests_per_minute or settings.rate_limit


def rate_limited(per_minute: int, wait: int) -> PolicyDeniedError:
    message = f"This credential is limited to {per_minute} requests a minute. Try again in {wait} s."
    details = {"reason": "rate_limited", "limit": per_minute, "retryable": True, "retry_after_seconds": wait}
    return PolicyDeniedError(message, details, status=429)
