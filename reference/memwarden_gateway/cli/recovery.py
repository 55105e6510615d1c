"""`memwarden recover`."""

import shlex
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .connection import Connection, Remote, connected
from .options import DEFAULT_AGENT, Agent, Reason
from .output import counted, fail, print_json, print_table, say, short_time
from .paging import PAGE_SIZE, pages

if TYPE_CHECKING:
    from memwarden import MGPClient
    from memwarden.protocol import Action, PolicyContext
    from memwarden.protocol._history import RecoveryItem, RecoveryReport


_PATIENCE_SECONDS = 3600


@connected()
def recover(
    connection: Connection,
    writer: Annotated[str | None, typer.Option(help="Select what this agent stored.")] = None,
    source: Annotated[str | None, typer.Option(metavar="KIND:REF", help="Select by source, as in tool:web-7.")] = None,
    run: Annotated[str | None, typer.Option(help="Select what was stored in this session or task.")] = None,
    since: Annotated[str | None, typer.Option(help="Select from this time, as in 2030-01-31T09:00:00Z.")] = None,
    until: Annotated[str | None, typer.Option(help="Select up to this time.")] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Make the changes. Without it, this is a dry run.")] = False,
    list_: Annotated[bool, typer.Option("--list", help="List earlier recoveries.")] = False,
    show: Annotated[str | None, typer.Option(metavar="ID", help="Show what a recovery did.")] = None,
    undo: Annotated[str | None, typer.Option(metavar="ID", help="Take a recovery back.")] = None,
    reason: Reason = None,
    agent: Agent = DEFAULT_AGENT,
) -> None:
    """Find what a bad run stored and who saw it, quarantine it, and bring back what it replaced."""
    given = {"writer": writer, "source": _source(source), "run": run, "since": since, "until": until}
    selector = {name: value for name, value in given.items() if value is not None}
    if [bool(selector), list_, show is not None, undo is not None].count(True) != 1:
        fail("give selectors (--writer, --source, --run, --since, --until), or one of --list, --show and --undo.", 2)
    if apply and not selector:
        fail("--apply goes with selectors.", 2)

    context = partial(connection.context, agent=agent)

    def work(remote: Remote) -> None:
        with remote.client(connection.tenant, _PATIENCE_SECONDS) as client:
            if list_:
                _list(client, context("read"), connection.as_json)
            elif undo is not None:
                _undo(client, context, undo, reason, connection.as_json)
            elif show is not None:
                _print_report(_all_pages(client.get_recovery, context("read"), show), connection.as_json)
            elif not apply:
                _print_report(
                    _all_pages(client.recover, context("revoke"), selector, reason=reason), connection.as_json
                )
            else:
                report = client.recover(context("revoke"), selector, apply=True, reason=reason, limit=PAGE_SIZE).data
                is_whole = not report.is_truncated
                whole = [report] if is_whole else _all_pages(client.get_recovery, context("read"), report.recovery_id)
                _print_report(whole, connection.as_json)
                if report.status == "applying":
                    fail("the run is still writing. Stop it, then repeat this command to finish the recovery.")

    connection.run_across_tenants(work)


def _all_pages(call: Callable[..., Any], *arguments: Any, **options: Any) -> list[Any]:
    return list(pages(partial(call, *arguments, limit=PAGE_SIZE, **options)))


def _source(text: str | None) -> dict[str, str] | None:
    if text is None:
        return None
    kind, _, ref = text.partition(":")
    if not ref:
        fail("--source takes KIND:REF, as in tool:web-7.", 2)
    return {"kind": kind.lower(), "ref": ref}


def _list(client: "MGPClient", context: "PolicyContext", as_json: bool) -> None:
    found = [recovery for page in _all_pages(client.list_recoveries, context) for recovery in page.recoveries]
    if as_json:
        print_json([recovery.to_wire() for recovery in found])
    elif found:
        rows = [
            (r.recovery_id, short_time(r.started_at), r.started_by, r.status, _totals(r.counts), r.reason or "")
            for r in found
        ]
        print_table(("Id", "Started (UTC)", "By", "Status", "Memories", "Reason"), rows, whole=("Id",))
    else:
        say("No recoveries.")


def _undo(
    client: "MGPClient",
    context: "Callable[[Action], PolicyContext]",
    recovery_id: str,
    reason: str | None,
    as_json: bool,
) -> None:
    result = client.undo_recovery(context("update"), recovery_id, reason=reason).data
    if as_json:
        print_json(result.to_wire())
        return
    say(f"Restored {counted(result.restored_count)}, and skipped {result.skipped_count:,}.")
    if result.skipped:
        print_table(("Id", "Skipped because"), [(s.memory_id, _words(s.reason)) for s in result.skipped], whole=("Id",))
    if result.skipped_count > len(result.skipped):
        say(f"For the rest: memwarden recover --show {recovery_id}")


def _print_report(parts: "list[RecoveryReport]", as_json: bool) -> None:
    memories = [item for part in parts for item in part.memories]
    report = parts[0].model_copy(update={"memories": memories, "next_token": None, "is_truncated": False})
    if as_json:
        print_json(report.to_wire())
        return
    if not memories:
        say("Nothing matches.")
        return
    is_dry = report.status == "dry_run"
    rows = [
        (item.memory_id, item.cause, _outcome(item), item.preview or "" if is_dry else _words(item.undo or ""))
        for item in memories
    ]
    print_table(("Id", "Why", *(("Would be", "Memory") if is_dry else ("Outcome", "Undo"))), rows, whole=("Id",))
    if report.shown_to:
        say("\nThe bad memories were shown to:")
        shown = [
            (each.agent, f"{each.subject.kind}:{each.subject.id}", str(each.count), short_time(each.last_shown_at))
            for each in report.shown_to
        ]
        print_table(("Agent", "Acting for", "Times", "Last (UTC)"), shown)
    else:
        say("\nNo other agent was shown the bad memories.")
    if is_dry:
        say(f"\nDry run: {_totals(report.counts)}. Nothing has changed; add --apply.")
        return
    say(f"\n{report.recovery_id} is {report.status}: {_totals(report.counts)}.")
    for item in memories:
        if item.outcome == "quarantined" and item.good_version and not item.undo:
            command = f"memwarden reinstate --version {item.good_version} -- {shlex.quote(item.memory_id)}"
            say(f"To get a good version back: {command}")
    if report.status == "applied":
        say(f"To take it back: memwarden recover --undo {report.recovery_id}")


def _outcome(item: "RecoveryItem") -> str:
    target = f" to version {item.good_version}" if item.outcome == "rolled_back" else ""
    return _words(f"{item.outcome}{target}{f' ({item.reason})' if item.reason else ''}")


def _totals(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {_words(outcome)}" for outcome, count in sorted(counts.items())) or "none"


def _words(code: str) -> str:
    return code.replace("_", " ")
