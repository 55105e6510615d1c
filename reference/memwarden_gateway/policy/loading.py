"""Finds the policy that the settings name."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from ..settings import Settings, read_user_file
from ..settings.policy import SHIPPED_POLICIES
from .cedar import CedarPolicy, shipped_policy
from .hook import PolicyHook
from .imported import ImportedHook
from .reloading import PolicyFile


@asynccontextmanager
async def open_policy(settings: Settings) -> AsyncIterator[PolicyHook]:
    path = settings.policy
    if settings.policy_hook:
        yield ImportedHook(settings.policy_hook)
    elif path is None or is_shipped(path):
        yield CedarPolicy(read_policy(path))
    elif not path.is_file():
        # A pipe can be read only once.
        yield PolicyFile(path)
    else:
        policy = PolicyFile(path)
        watching = asyncio.create_task(policy.watch())
        try:
            yield policy
        finally:
            watching.cancel()
            await asyncio.wait([watching])


def is_shipped(path: Path) -> bool:
    return str(path) in SHIPPED_POLICIES and not path.is_file()


def read_policy(path: Path | None) -> str:
    return shipped_policy(str(path or "default")) if path is None or is_shipped(path) else read_user_file(path)
