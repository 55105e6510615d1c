"""Every check. Those of a profile ask only what MGP does; Memwarden's own rules are under `promises`."""

from . import audit, discovery, envelopes, lifecycle, search, tasks, transfer, views, writing
from .promises import erasure, hiding, honouring, keeping, recording, separation

_PROFILES = (discovery, envelopes, writing, views, search, audit, lifecycle, transfer, tasks)
_PROMISES = (separation, recording, hiding, erasure, keeping, honouring)

CHECKS = tuple(check for module in (*_PROFILES, *_PROMISES) for check in module.check)
