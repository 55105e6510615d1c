"""`memwarden compliance`."""

from collections import Counter
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .connection import with_scheme
from .options import AsJson
from .output import fail, print_json, print_table, say

if TYPE_CHECKING:
    from memwarden_compliance.report import Report


def compliance(
    url: Annotated[list[str], typer.Option(help="The gateway. Repeat it to alternate between gateways on one store.")],
    # No variable and no admin.key: the gateway under test may be a stranger's.
    api_key: Annotated[str | None, typer.Option(help="An agent's key that is bound to no tenant.")] = None,
    profile: Annotated[
        list[str] | None, typer.Option(help="Only core, lifecycle, interop or governance. May be repeated.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(help="Also write the results to this file as JUnit XML.")] = None,
    as_json: AsJson = False,
    settle: Annotated[
        float, typer.Option(metavar="SECONDS", help="The longest that the backend takes to index or to purge.")
    ] = 0,
) -> None:
    """Check any MGP gateway from outside, in throwaway tenants. Exits with 1 if a check fails."""
    from memwarden_compliance.runner import CannotRun, run_suite

    from ..contract.json_schemas import published_models, schema_of

    models = published_models()
    urls = list(map(with_scheme, url))
    try:
        report = run_suite(urls, lambda name: schema_of(models[name]), api_key, profile or (), settle)
    except CannotRun as error:
        fail(str(error), 2)
    if as_json:
        print_json(report.to_json())
    else:
        _print_report(report)
    if junit:
        try:
            junit.write_bytes(report.to_junit())
        except OSError as error:
            fail(f"cannot write {junit}: {error.strerror}", 2)
    if not report.is_success:
        raise typer.Exit(1)


def _print_report(report: "Report") -> None:
    for result in report.results:
        if result.outcome == "failed":
            say(f"FAILED {result.group}, {result.topic}: {result.name}")
            say(f"  {result.message}\n")
    skips = Counter((result.group, result.message) for result in report.results if result.outcome == "skipped")
    for (group, reason), count in skips.items():
        say(f"SKIPPED {group}, {count} of its checks: {reason}\n")
    rows = [[str(cell) for cell in astuple(total)] for total in report.totals()]
    print_table(("Profile", "Result", "Passed", "Failed", "Skipped"), rows)
    if report.left_behind:
        say(f"\n{len(report.left_behind)} test memories could not be purged. With --json they are listed.")
