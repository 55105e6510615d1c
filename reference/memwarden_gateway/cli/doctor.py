"""`memwarden doctor`."""

from collections import Counter
from typing import TYPE_CHECKING

import typer

from .connection import Connection, Remote, connected, context_for
from .output import counted, print_json, print_table, progress, say
from .paging import pages

if TYPE_CHECKING:
    from memwarden.protocol import DoctorFinding, DoctorPage

# The whole store is checked. This is whose log records that it was.
_AUDITED_IN = "default"
_PAGE_SECONDS = 300
_MOST_SHOWN = 50
_ADVICE = {
    "failing": "Check that the backend is running, and its address and key. Its records were not all checked.",
    "missing": "Put the record back from the backend's backup, or give it up with `memwarden forget ID --tenant NAME`.",
    "altered": "A changed record is never served. Undo the change at the backend, or `memwarden forget` the memory.",
    "unaccounted": "The gateway never serves or deletes such a record. If the ledger was restored from an older "
    "backup, it may be a later memory; otherwise delete it at the backend, by its handle.",
}


@connected(without="tenant")
def doctor(connection: Connection) -> None:
    """Check each backend, and compare what it holds with the catalog. Changes nothing. Exits with 1 on a problem."""
    report = connection.run_across_tenants(_whole_round)
    advice = _advice(report)
    if connection.as_json:
        print_json({"is_healthy": not report.findings, **report.to_wire(), "advice": advice})
    else:
        _show(report)
        for line in advice:
            say(line)
        found = counted(len(report.findings), "problem", "problems") if report.findings else "no problems"
        say(f"Made {counted(report.checked, 'check', 'checks')} of records, and found {found}.")
    if report.findings:
        raise typer.Exit(1)


def _whole_round(remote: Remote) -> "DoctorPage":
    context = context_for("read", _AUDITED_IN)
    with remote.client(_AUDITED_IN, timeout=_PAGE_SECONDS) as client, progress("Checking") as advance:
        rounds = pages(lambda **place: client.check_backends(context, place))
        report = next(rounds)
        advance(report.checked)
        for page in rounds:
            report.findings += page.findings
            report.checked += page.checked
            for name, count in page.not_adopted.items():
                report.not_adopted[name] = report.not_adopted.get(name, 0) + count
            report.next_token = page.next_token
            advance(page.checked)
    return report


def _show(report: "DoctorPage") -> None:
    problems = Counter(finding.backend for finding in report.findings)
    rows = [
        (
            each.backend,
            "yes" if each.is_answering else "NO",
            each.retrieval_mode,
            each.erasure,
            f"{each.removals_owed:,}",
            f"{report.not_adopted[each.backend]:,}" if each.backend in report.not_adopted else "-",
            f"{problems[each.backend]:,}",
        )
        for each in report.backends
    ]
    print_table(("Backend", "Answers", "Search", "Erasure", "Removals owed", "Not adopted", "Problems"), rows)
    if report.findings:
        say("")
        shown = sorted(report.findings, key=lambda finding: finding.problem != "failing")[:_MOST_SHOWN]
        found = [(each.problem, each.backend, each.tenant_id or "", _what(each)) for each in shown]
        print_table(("Problem", "Backend", "Tenant", "What"), found)
        if len(report.findings) > _MOST_SHOWN:
            say(f"... and {len(report.findings) - _MOST_SHOWN:,} more, which --json lists.")
    say("")


def _what(finding: "DoctorFinding") -> str:
    if finding.memory_id:
        return finding.memory_id + (f", version {finding.version}" if finding.version else "")
    return finding.message or f"handle {finding.handle} in partition {finding.partition}"


def _advice(report: "DoctorPage") -> list[str]:
    problems = {finding.problem for finding in report.findings}
    lines = [f"{problem.capitalize()}: {text}" for problem, text in _ADVICE.items() if problem in problems]
    for each in report.backends:
        if each.removals_owed:
            owed = counted(each.removals_owed, "removal", "removals")
            lines.append(f"{each.backend} is owed {owed}. The gateway keeps trying for as long as it runs.")
        if count := report.not_adopted.get(each.backend):
            foreign, command = counted(count, "record", "records"), f"memwarden adopt --backend {each.backend}"
            lines.append(f"{each.backend} has {foreign} that no tenant has adopted: see `{command} --dry-run`.")
    return lines
