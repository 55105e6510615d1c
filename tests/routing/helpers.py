import asyncio
import tomllib

from memwarden import BackendError
from memwarden_adapters import Description

from ..support.searching import SearchingAdapter

# Restricted memories stay in `local`, preferences are in `one` and `two`, events in `two`, and the rest in `one`.
THREE = """
routes = [
    { sensitivity = "restricted", to = "local" },
    { type = "preference", to = "one", mirrors = "two" },
    { type = "episodic_event", to = "two" },
    { to = "one" },
]
[backends.local]
adapter = "sqlite"
[backends.one]
adapter = "service"
[backends.two]
adapter = "service"
"""


def settings_in(text):
    return tomllib.loads(text)


class Service(SearchingAdapter):
    """A backend with its own search, which a test can take down, hang, or make lose its replies."""

    def __init__(self):
        super().__init__()
        self.state = "up"
        self.requests, self.added = [], []
        self.scrubs = 0
        self.erasure = "deleted_at_backend"

    def describe(self):
        return Description(backend_kind="service", erasure=self.erasure, erasure_leaves="It keeps logs.")

    def holds(self, text):
        return any(text in body for bodies in self._bodies.values() for body in bodies.values())

    def refusal(self, record):
        return "The service takes 2000 characters." if len(record.body) > 2000 else None

    async def _answer(self):
        while self.state == "hung":
            await asyncio.sleep(0.01)
        if self.state == "down":
            raise BackendError("The service is down.", {"reason": "unavailable", "retryable": True})

    async def add(self, records):
        await self._answer()
        self.added += records
        if self.state == "slow to store":
            raise TimeoutError
        return await super().add(records)

    async def store_at_last(self):
        await super().add(self.added[-1:])

    async def fetch(self, partition, handles):
        await self._answer()
        return await super().fetch(partition, handles)

    async def remove(self, partition, handles):
        await self._answer()
        await super().remove(partition, handles)

    async def scan(self, partition, cursor, limit):
        await self._answer()
        return await super().scan(partition, cursor, limit)

    async def search(self, request):
        self.requests.append(request)
        await self._answer()
        return await super().search(request)

    async def scrub(self):
        await self._answer()
        self.scrubs += 1
        return True


def members(gateway):
    return gateway.gateway.services.router.members()


def holders(gateway, memory_id):
    ((handle,),) = gateway.sql("SELECT handle FROM catalog WHERE memory_id = ?", memory_id)
    return set(gateway.gateway.services.router.copies(handle))


def failed(page):
    return sorted(each["backend"] for each in page.get("partial_failure", {}).get("failed_backends", []))


def texts(page):
    return sorted(result["consumable_text"] for result in page["results"])


def prefer(agent, statement, **fields):
    return agent.write(statement, type="preference", **fields)
