"""Appends checkpoints to `--checkpoint-file`."""

import asyncio
import json
from pathlib import Path

from ...ledger.audit.sink import AuditSink
from ...ledger.verifying import checkpoints
from ..core.services import Services
from .heads import every_head


class CheckpointFile:
    def __init__(self, services: Services, path: Path) -> None:
        self._services = services
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = AuditSink(path, services.settings.data_dir / "checkpoints.lock")
        self._written: dict[str, bytes] = {}

    async def append(self) -> None:
        """Leaves out each tenant whose log has not moved since the last time."""
        ledger, now = self._services.ledger, self._services.clock()
        moved = [head async for head in every_head(ledger) if self._written.get(head[0]) != head[2]]
        lines = (
            json.dumps(checkpoints.sign(ledger.signer, tenant, last, its_hash, now)) for tenant, last, its_hash in moved
        )

        await asyncio.to_thread(self._file.write_lines, lines)
        self._written |= {tenant: last_hash for tenant, _, last_hash in moved}
