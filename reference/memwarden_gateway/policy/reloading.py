"""A Cedar file that is read again whenever it changes. Each worker watches it for itself."""

import asyncio
from pathlib import Path

import structlog

from memwarden.protocol import AccessDecision

from ..settings import SettingsError, read_user_file
from .cedar import CedarPolicy, InvalidPolicy
from .hook import AccessRequest

log = structlog.get_logger()

_LOOK_EVERY_SECONDS = 0.25


class PolicyFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem: str | None = None
        """Why the file, as it is now, is not the policy in force."""
        self._seen = self._settled = read_user_file(path), ""
        self._policy = self._parse(self._seen[0])

    @property
    def version(self) -> str:
        return self._policy.version

    def current(self) -> CedarPolicy:
        return self._policy

    def decide(self, request: AccessRequest) -> AccessDecision:
        return self._policy.decide(request)

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_EVERY_SECONDS)
            try:
                await asyncio.to_thread(self.look)
            except Exception as error:
                self._keep_old(f"Cannot load {self.path}: {type(error).__name__}")

    def look(self) -> None:
        """Compares the text itself, which no rename, symlink or coarse file time can get past."""
        before, self._seen = self._seen, self._read()
        # Half a file can be valid Cedar that lacks its last `forbid`, so a text counts once it has stopped changing.
        if self._seen != before or self._seen == self._settled:
            return
        text, unreadable = self._settled = self._seen
        if unreadable:
            self._keep_old(unreadable)
            return
        try:
            self._policy, self.problem = self._parse(text), None
        except SettingsError as error:
            self._keep_old(str(error))
        else:
            log.info("the policy was reloaded", version=self.version)

    def _read(self) -> tuple[str, str]:
        try:
            return read_user_file(self.path), ""
        except SettingsError as error:
            return "", str(error)

    def _parse(self, text: str) -> CedarPolicy:
        try:
            return CedarPolicy(text)
        except InvalidPolicy as error:
            raise SettingsError(f"{self.path} is not a valid policy: {error}") from None

    def _keep_old(self, problem: str) -> None:
        self.problem = problem
        log.error("the policy was not reloaded, and the old one stays in force", version=self.version, problem=problem)
