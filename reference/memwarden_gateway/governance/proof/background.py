"""Work that runs for as long as the gateway does."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ..operation import Services
from ..performer import Performer


@asynccontextmanager
async def keeping(services: Services, performer: Performer) -> AsyncIterator[None]:
    yield
