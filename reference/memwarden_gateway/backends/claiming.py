"""Remembers which backends a store has. Without one of them, its memories could be neither read nor purged."""

from typing import Literal

from pydantic import BaseModel, ValidationError

from memwarden_adapters.sql.session import Session

from ..ledger import meta
from ..ledger.memories import catalog
from ..ledger.store import Ledger
from ..ledger.work import owed, placements
from ..settings import Settings, SettingsError
from ..settings.routing import ROUTER
from .planning import Plan


class _Members(BaseModel):
    format: Literal[1] = 1
    kinds: dict[str, str]
    heir: str | None = None
    """The member that was the store's lone adapter."""


async def claim_for_adapter(ledger: Ledger, settings: Settings) -> None:
    def owner(session: Session) -> str:
        if catalog.is_empty(session) and not owed.overdue(session, 2**62, 1):
            meta.put(session, meta.SERVING_BACKEND, settings.adapter)
        return meta.settle(session, meta.SERVING_BACKEND, settings.adapter)

    if (name := await ledger.keep_books(owner)) != settings.adapter:
        raise SettingsError(
            f"The memories in {settings.data_dir} are kept by the {name} adapter: use that, or another --data-dir"
        )


async def find_heir(ledger: Ledger, settings: Settings, plans: dict[str, Plan]) -> str | None:
    """Changes nothing, so a store whose router then fails to open can go on as it was."""
    members = await ledger.read(lambda session: _members(session, settings, plans), heavy=True)
    if isinstance(members, SettingsError):
        raise members
    return members.heir


async def claim_for_router(ledger: Ledger, settings: Settings, plans: dict[str, Plan]) -> None:
    def claim(session: Session) -> SettingsError | None:
        if isinstance(members := _members(session, settings, plans), SettingsError):
            return members
        if members.heir and (before := meta.get(session, meta.SERVING_BACKEND)) and before != ROUTER:
            placements.hand_over(session, before, ROUTER, members.heir)
        meta.put(session, meta.SERVING_BACKEND, ROUTER)
        meta.put(session, meta.ROUTER_MEMBERS, members.model_dump_json())
        return None

    if error := await ledger.keep_books(claim):
        raise error


def _members(session: Session, settings: Settings, plans: dict[str, Plan]) -> _Members | SettingsError:
    """The error is returned, since the ledger would report one that is raised as its own failure."""
    kinds = {name: plan.kind for name, plan in plans.items()}
    if (before := meta.get(session, meta.SERVING_BACKEND)) != ROUTER:
        if before is None or not placements.is_in_use(session, before):
            return _Members(kinds=kinds)
        heirs = [name for name, kind in kinds.items() if kind == before]
        if before in heirs or len(heirs) == 1:
            return _Members(kinds=kinds, heir=before if before in heirs else heirs[0])
        pathless = " and no path" if before == "sqlite" else ""
        cure = f"call its table [backends.{before}]" if heirs else f'add a backend with adapter = "{before}"{pathless}'
        return SettingsError(f"The memories in {settings.data_dir} are kept by the {before} adapter: {cure}")
    try:
        known = _Members.model_validate_json(meta.get(session, meta.ROUTER_MEMBERS) or "")
    except ValidationError:
        return SettingsError(f"The list of backends in {settings.data_dir} is damaged, or needs a later Memwarden")
    for name, kind in known.kinds.items():
        if kinds.get(name) != kind and any(counts := placements.records_and_debts(session, ROUTER, name)):
            change = f"is now {kinds[name]}" if name in kinds else "is missing"
            return SettingsError(
                f"[backends.{name}] {change}, but as {kind} it holds {counts[0]} memories "
                f"and is owed {counts[1]} removals: put it back"
            )
    is_heir_kept = known.heir is not None and kinds.get(known.heir) == known.kinds[known.heir]
    return _Members(kinds=kinds, heir=known.heir if is_heir_kept else None)
