"""The thread that empties the spool, and waits out an outage."""

import threading
from contextlib import suppress

from .._client import MGPClient
from .._errors import MGPError
from ._delivery import deliver, reason_of
from ._echoes import Echoes
from ._spool import Spool, SpoolError

_POLL_SECONDS = 0.5


class Courier:
    def __init__(self, spool: Spool, echoes: Echoes, client: MGPClient) -> None:
        self.parked = 0
        """How many commits are set aside until the next start."""
        self.waiting_on: str | None = None
        self._spool = spool
        self._echoes = echoes
        self._client = client
        self._wake, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._deliver_all, name="memwarden-delivery", daemon=True)

    @property
    def is_stopped(self) -> bool:
        return self._stopped.is_set()

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._wake.set()

    def stop(self) -> None:
        self._stopped.set()
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join()

    def _deliver_all(self) -> None:
        """Only the oldest commit is ever sent, so processes that share a spool keep its order without a lock."""
        failures = passed_over = 0
        while not self.is_stopped:
            self._wake.clear()
            try:
                with suppress(SpoolError):
                    self._echoes.save()
                if oldest := self._spool.oldest(passed_over):
                    position, accepted_at, body = oldest
                    if outcome := deliver(self._client, accepted_at, body):
                        self._spool.settle(position, outcome)
                    else:
                        passed_over, self.parked = position, self.parked + 1
                failures, self.waiting_on = 0, None
                if not oldest and not self.is_stopped:
                    self._wake.wait(_POLL_SECONDS)
            except (MGPError, SpoolError) as error:
                self.waiting_on = reason_of(error) if isinstance(error, MGPError) else str(error)
                failures = min(failures + 1, 5)
                self._stopped.wait(0.1 * 2**failures)
