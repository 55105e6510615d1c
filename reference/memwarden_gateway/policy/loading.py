"""Finds the policy that the settings name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ..settings import Settings, SettingsError, read_user_file
from .cedar import CedarPolicy, InvalidPolicy
from .hook import PolicyHook


@asynccontextmanager
async def open_policy(settings: Settings) -> AsyncIterator[PolicyHook]:
    yield _load_policy(settings)


def _load_policy(settings: Settings) -> CedarPolicy:
    try:
        return CedarPolicy(read_user_file(settings.policy)) if settings.policy else CedarPolicy()
    except InvalidPolicy as error:
        raise SettingsError(f"{settings.policy} is not a valid policy: {error}") from None
