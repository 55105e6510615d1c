"""`memwarden retention due` and `retention sweep`."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from .connection import Connection, Remote, connected, context_for
from .output import print_json, print_table, say, short_time, warn
from .paging import pages
from .tenants import AllTenants, chosen_tenants

if TYPE_CHECKING:
    from memwarden.protocol._proof import RetentionItem, RetentionPage

app = typer.Typer(no_args_is_help=True, help="Expire and purge memories by the gateway's retention periods.")

_NO_PERIODS = "No retention periods are set: see --retention-expire-after and --retention-purge-after of `serve`."


@app.command()
@connected()
def due(connection: Connection, all_tenants: AllTenants = False) -> None:
    """Show what a sweep would expire, purge or skip. With --json, one JSON object a line."""
    _run(connection, all_tenants, is_dry_run=True)


@app.command()
@connected()
def sweep(connection: Connection, all_tenants: AllTenants = False) -> None:
    """Expire and purge what is due, now. With --json, one JSON object a line."""
    _run(connection, all_tenants, is_dry_run=False)


def _run(connection: Connection, all_tenants: bool, *, is_dry_run: bool) -> None:
    counts: Counter[str] = Counter()

    def walk(remote: Remote) -> bool:
        for tenant in chosen_tenants(remote, connection.tenant, all_tenants):
            for page in _pages(remote, tenant, is_dry_run):
                if not page.has_periods:
                    return False
                _print_items(tenant, page.items, connection.as_json)
                counts.update("skip" if item.outcome == "skipped" else item.action for item in page.items)
        return True

    if not connection.run_across_tenants(walk):
        warn(_NO_PERIODS)
    elif not connection.as_json:
        words = (
            "Would expire {:,}, purge {:,} and skip {:,}." if is_dry_run else "Expired {:,}, purged {:,}, skipped {:,}."
        )
        say(words.format(counts["expire"], counts["purge"], counts["skip"]))


def _pages(remote: Remote, tenant: str, is_dry_run: bool) -> "Iterator[RetentionPage]":
    context = context_for("read" if is_dry_run else "purge", tenant)
    with remote.client(tenant, timeout=120) as client:
        ask = client.list_retention_due if is_dry_run else client.sweep_retention
        yield from pages(lambda **place: ask(context, place))


def _print_items(tenant: str, items: "list[RetentionItem]", as_json: bool) -> None:
    if as_json:
        for item in items:
            print_json({"tenant": tenant, **item.to_wire()})
    elif items:
        say(f"Tenant {tenant}")
        rows = [
            (
                item.memory_id,
                item.action + (f", and {item.derivatives} derived" if item.derivatives else ""),
                item.rule,
                short_time(item.due_at),
                item.outcome + (f": {item.reason}" if item.reason else ""),
            )
            for item in items
        ]
        print_table(("Memory", "Action", "Rule", "Due (UTC)", "Outcome"), rows, whole=("Memory",))
