import json
from functools import cache

import httpx
from typer.testing import CliRunner

from memwarden_compliance.checks import CHECKS
from memwarden_compliance.runner import run_checks
from memwarden_compliance.wire import Wire
from memwarden_gateway.cli import app
from memwarden_gateway.contract.json_schemas import published_models, schema_of


@cache
def schema(name):
    return schema_of(published_models()[name])


def named(*names):
    checks = [check for check in CHECKS if check.name in names]
    assert sorted(check.name for check in checks) == sorted(names)
    return checks


def run(*urls, checks=CHECKS, settle=0, **client_options):
    with httpx.Client(timeout=30, trust_env=False, **client_options) as http:
        return run_checks(Wire(http, urls, schema), checks, settle)


def with_outcome(report, outcome):
    return {result.name: result.message for result in report.results if result.outcome == outcome}


def command(*arguments):
    return CliRunner().invoke(app, ["compliance", *map(str, arguments)], catch_exceptions=False)


def assert_passes_everything(*arguments, by_meaning=False):
    """With `by_meaning`, but for the three checks that need a search by words alone."""
    done = command(*arguments, "--json")
    report = json.loads(done.stdout)
    others = [result for result in report["results"] if result["outcome"] != "passed"]
    skipped = [("skipped", "the gateway does not search by words alone")] * 3 if by_meaning else []
    assert [(result["outcome"], result["message"]) for result in others] == skipped, others
    assert (done.exit_code, len(report["results"]), report["left_behind"]) == (0, len(CHECKS), [])
