"""`memwarden adopt`."""

from collections import Counter, defaultdict
from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

from .connection import Connection, Remote, connected
from .options import DEFAULT_AGENT, Agent
from .output import counted, print_json, print_table, progress, say
from .paging import pages

if TYPE_CHECKING:
    from memwarden.protocol import AdoptionItem, Json

_PAGE_SECONDS = 300
_IDS_SHOWN = 3
_REASONS = {
    "no_owner": "no owner; --unowned-subject gives them one",
    "other_tenant": "adopted by another tenant",
    "subject_erased": "the owner has been erased; delete these at the backend",
    "purged": "purged here",
    "id_taken": "another memory has the id",
    "empty": "no text",
    "holds_credential": "a credential in the text; remove it at the backend, and run this again",
    "over_limit": "the text or an id is over the gateway's limits",
    "invalid": "not valid as a memory",
    "policy_denied": "policy does not allow the write",
    "review_required": "policy would hold the write for review",
    "changed_meanwhile": "changed while being adopted; run this again",
}


@connected()
def adopt(
    connection: Connection,
    backend: Annotated[str | None, typer.Option(help="Needed if several backends can be adopted from.")] = None,
    owner: Annotated[list[str] | None, typer.Option(help="Only this owner's records. Can be repeated.")] = None,
    unowned_subject: Annotated[str | None, typer.Option(help="The user who gets the records with no owner.")] = None,
    type: Annotated[str, typer.Option(help="The MGP memory type to give them.")] = "semantic_fact",
    sensitivity: Annotated[str, typer.Option(help="public, internal, confidential or restricted.")] = "internal",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count what would happen, and change nothing.")] = False,
    agent: Agent = DEFAULT_AGENT,
) -> None:
    """Govern the memories that a Mem0, Zep or Letta account already holds, where they are. Repeating it is safe.

    From then on a purge or an erasure deletes them at the backend. Exits with 1 if any was skipped, unless in a dry
    run.
    """
    context = connection.context("write", agent)
    given = {
        "backend": backend,
        "owners": list(dict.fromkeys(owner)) if owner else None,
        "unowned_subject": None if unowned_subject is None else {"kind": "user", "id": unowned_subject},
        "type": type.lower(),
        "sensitivity": sensitivity.lower(),
        "dry_run": dry_run,
    }
    query = {name: value for name, value in given.items() if value is not None}

    def walk(remote: Remote) -> _Tally:
        with remote.client(connection.tenant, timeout=_PAGE_SECONDS) as client:
            found = pages(lambda **place: client.adopt_records(context, query | place))
            first = next(found)
            tally = _Tally(first.backend, connection.tenant or "default", dry_run)
            with progress("Looking" if dry_run else "Adopting", first.total) as advance:
                for page in chain([first], found):
                    tally.add(page.items)
                    advance(page.listed)
            return tally

    tally = connection.run_across_tenants(walk)
    unknown = [name for name in owner or () if name not in {subject_id for _, subject_id in tally.by_owner}]
    if connection.as_json:
        print_json(tally.to_json() | {"owners_not_found": unknown})
    else:
        tally.show()
        if unknown:
            say(f"No records belong to {', '.join(unknown)}.")
    if tally.skipped and not dry_run:
        raise typer.Exit(1)


class _Tally:
    def __init__(self, backend: str, tenant: str, is_dry_run: bool) -> None:
        self._backend = backend
        self._tenant = tenant
        self._is_dry_run = is_dry_run
        self._outcomes = ("adoptable" if is_dry_run else "adopted", "already_adopted", "skipped")
        self._totals: Counter[str] = Counter()
        self.by_owner: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.skipped: list[AdoptionItem] = []

    def add(self, items: "list[AdoptionItem]") -> None:
        for item in items:
            self._totals[item.outcome] += 1
            self.by_owner[(item.subject.kind, item.subject.id) if item.subject else ("", "")][item.outcome] += 1
            if item.outcome == "skipped":
                self.skipped.append(item)

    def to_json(self) -> "Json":
        owners = [
            {"subject": {"kind": kind, "id": name} if kind else None, **self._counts(counts)}
            for (kind, name), counts in sorted(self.by_owner.items())
        ]
        heading = {"backend": self._backend, "tenant_id": self._tenant, "dry_run": self._is_dry_run}
        skipped = [item.to_wire() for item in self.skipped]
        return {**heading, **self._counts(self._totals), "owners": owners, "skipped_records": skipped}

    def show(self) -> None:
        if self.by_owner:
            rows = [
                (f"{kind} {name}" if kind else "(none)", *(f"{number:,}" for number in self._counts(counts).values()))
                for (kind, name), counts in sorted(self.by_owner.items())
            ]
            print_table(("Owner", "To adopt" if self._is_dry_run else "Adopted", "Already adopted", "Skipped"), rows)
        by_reason: dict[str, list[str]] = defaultdict(list)
        for item in self.skipped:
            by_reason[item.reason or ""].append(item.memory_id)
        for reason, ids in by_reason.items():
            named = ", ".join(ids[:_IDS_SHOWN]) + (", and more in --json" if len(ids) > _IDS_SHOWN else "")
            verb = "Would skip" if self._is_dry_run else "Skipped"
            say(f"{verb} {len(ids):,} ({named}): {_REASONS.get(reason, reason)}.")
        moved = f"{counted(self._totals[self._outcomes[0]])} from {self._backend} into the tenant {self._tenant}"
        say(f"Would adopt {moved}. Nothing was changed." if self._is_dry_run else f"Adopted {moved}.")

    def _counts(self, counts: Counter[str]) -> dict[str, int]:
        return {outcome: counts[outcome] for outcome in self._outcomes}
