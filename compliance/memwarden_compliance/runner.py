"""Runs checks against a gateway, and purges what each one wrote."""

import secrets
from collections.abc import Sequence
from time import monotonic

import httpx

from .checklist import GROUPS, Check
from .checks import CHECKS
from .report import Outcome, Report, Result, encodable
from .sandbox import Sandbox, Written
from .verdicts import Failed, Skipped
from .wire import Json, NoReply, SchemaSource, Wire

_REPLY_SECONDS = 30
_MOST_SETTLE_SECONDS = 600


class CannotRun(Exception):
    pass


def run_suite(
    urls: Sequence[str], schemas: SchemaSource, api_key: str | None, profiles: Sequence[str], settle_seconds: float = 0
) -> Report:
    if not 0 <= settle_seconds <= _MOST_SETTLE_SECONDS:
        raise CannotRun(f"--settle must be between 0 and {_MOST_SETTLE_SECONDS} seconds.")
    if unknown := [name for name in profiles if name not in GROUPS]:
        raise CannotRun(f"{unknown[0]!r} is not a profile. Choose from {', '.join(GROUPS)}.")
    if api_key and not (api_key.isascii() and api_key.isprintable() and api_key == api_key.strip()):
        raise CannotRun("The key must be printable ASCII, with no space at either end.")
    # MGP gateways take a key in one header or the other, depending on their mode.
    headers = {"X-MGP-API-Key": api_key, "Authorization": f"Bearer {api_key}"} if api_key else {}
    checks = [check for check in CHECKS if not profiles or check.group in profiles]
    with httpx.Client(headers=headers, timeout=_REPLY_SECONDS) as http:
        return run_checks(Wire(http, urls, schemas), checks, settle_seconds)


def run_checks(wire: Wire, checks: Sequence[Check], settle_seconds: float = 0) -> Report:
    capabilities = _discover(wire)
    advertised = _advertised(capabilities)
    removal = "purge" if "supports_purge" in advertised else "delete"
    tenants = [f"compliance-{secrets.token_hex(8)}" for _ in range(2)]
    results: list[Result] = []
    left_behind: list[Written] = []
    is_answering = True
    for check in checks:
        started = monotonic()
        outcome: Outcome
        if missing := [need for need in check.needs if need not in advertised]:
            outcome, message = "skipped", f"the gateway does not advertise {missing[0]}"
        elif not is_answering:
            outcome, message = "failed", "not run, because the gateway stopped answering"
        else:
            box = Sandbox(wire, capabilities, tenants, settle_seconds)
            try:
                check.body(box)
                outcome, message = "passed", ""
            except Skipped as reason:
                outcome, message = "skipped", str(reason)
            except Failed as failure:
                outcome, message = "failed", str(failure)
                # Otherwise every later request would wait out its own timeout.
                is_answering = not isinstance(failure, NoReply) or _answers(wire)
            finally:
                left_behind += box.clean_up(removal) if is_answering else box.written
        results.append(Result(check.group, check.topic, check.name, outcome, encodable(message), monotonic() - started))
    return Report(results, left_behind)


def _discover(wire: Wire) -> Json:
    """Asks each gateway in turn. They share a store, so any one's answer will do."""
    for url in wire.urls:
        try:
            reply = wire.send("capabilities")
            if reply.status == 401:
                raise CannotRun(f"the gateway at {url} wants a valid key: give one with --api-key.")
            if reply.status != 200 or not isinstance(reply.body, dict):
                raise Failed(f"/mgp/capabilities gave HTTP {reply.status} and no capabilities")
            wire.judge(reply)
        except (Failed, httpx.InvalidURL, UnicodeError) as error:
            raise CannotRun(encodable(f"no MGP gateway answers at {url}: {error}")) from None
    return dict(reply.body)


def _advertised(capabilities: Json) -> set[str]:
    protocol, backend = capabilities["protocol_capabilities"], capabilities["manifest"]["capabilities"]
    flags = {name for name, value in {**protocol, **backend}.items() if value is True}
    return {*protocol["supported_profiles"], *backend["search_modes"], *flags}


def _answers(wire: Wire) -> bool:
    try:
        _discover(wire)
    except CannotRun:
        return False
    return True
