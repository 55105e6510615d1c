"""A Python hook that the settings name by import path."""

import inspect
import pkgutil
import sys
from pathlib import Path
from typing import Any

import structlog

from memwarden.protocol import AccessDecision

from ..settings import SettingsError
from .hook import AccessRequest, denial

log = structlog.get_logger()


class ImportedHook:
    """Stands between the gateway and code that it cannot trust to answer sensibly."""

    def __init__(self, path: str) -> None:
        self._hook = import_named("--policy-hook", path)
        self._unnamed = f"python:{path}"
        self.decides_remote_embedding = getattr(self._hook, "decides_remote_embedding", False)
        self._decide = getattr(self._hook, "decide", self._hook)
        if not callable(self._decide):
            raise SettingsError(f"--policy-hook {path} is neither a function nor an object with a `decide` method")
        if inspect.iscoroutinefunction(self._decide):
            raise SettingsError(f"--policy-hook {path} is async, but a hook must answer at once")
        try:
            inspect.signature(self._decide).bind(None)
        except (TypeError, ValueError):
            raise SettingsError(f"--policy-hook {path} must take one argument, the AccessRequest") from None

    @property
    def version(self) -> str:
        try:
            return str(self._hook.version) or self._unnamed
        except Exception:
            return self._unnamed

    def decide(self, request: AccessRequest) -> AccessDecision:
        try:
            answer = self._decide(request)
            # Validated afresh, since a model can be built or changed without its checks.
            decision = AccessDecision.model_validate(vars(answer) if isinstance(answer, AccessDecision) else answer)
            if decision.decision in ("redact", "summarize") and decision.return_mode == "raw":
                raise ValueError("it both hides the content and shows it")
        except (Exception, SystemExit) as error:
            log.error("the policy hook failed", cause=type(error).__name__)
            return denial("policy_error", [])
        return decision


def import_named(flag: str, path: str) -> Any:
    # Last, so that a file in the working directory cannot stand in for an installed package.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        named = pkgutil.resolve_name(path)
        return named() if inspect.isclass(named) else named
    except (Exception, SystemExit) as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise SettingsError(f"Cannot load {flag} {path}: {cause}") from None
