"""What all the operations of one gateway share."""

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from memwarden_adapters.router import Router

from ...clock import Clock
from ...ledger.store import Ledger
from ...policy import PolicyHook
from ...settings import Settings
from ..content.store import ContentStore

if TYPE_CHECKING:
    from ..reading.meaning.service import Meaning
    from ..reading.ranking.shelves import Shelves


@dataclass(frozen=True)
class Services:
    settings: Settings
    ledger: Ledger
    router: Router
    content: ContentStore
    shelves: "Shelves"
    policy: PolicyHook
    clock: Clock
    work_owed: asyncio.Event
    """Set to have housekeeping run now."""
    meaning: "Meaning | None" = None
    followers: set[object] = field(default_factory=set)
    """The operations that are waiting for an audit event."""
