import json
import random
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config

from memwarden_gateway.clock import SECOND, format_time
from memwarden_gateway.ledger import migrations

from ..cli.conftest import at
from ..support.agents import user
from .helpers import event, record


def sequences(admin, **filters):
    pages = admin.pages("ext/audit/tail", after=0, in_full=True, **filters)
    return [entry["sequence"] for page in pages for entry in page["entries"]]


def disordered_log(gateway, chance):
    """Mostly in order of time, with a few events far out of it."""
    events = [
        event(
            (chance.randrange(1100) if chance.random() < 0.004 else number + chance.randint(0, 5)) * SECOND,
            chance.choices(["allow", "deny", "redact", "summarize"], [20, 3, 1, 1])[0],
            chance.choices(["ana", "bo"], [30, 1])[0],
        )
        for number in range(1100)
    ]
    for first in range(0, 1100, 100):
        record(gateway, events[first : first + 100])
    return events


def check_against_a_scan(gateway, events, chance):
    admin = gateway.admin()
    for _ in range(20):
        since = chance.randrange(1100) * SECOND
        until = since + chance.choice([0, 1, 20, 150]) * SECOND
        decision = chance.choice([None, "allow", "deny", "redact", "summarize"])
        subject = chance.choice([None, "ana", "bo"])
        right = [
            number
            for number, each in enumerate(events, 1)
            if since <= each.recorded_at < until
            and decision in (None, each.decision.decision)
            and subject in (None, each.context.acting_for_subject.id)
        ]
        filters = {"since": format_time(since), "until": format_time(until)}
        filters |= ({"decision": decision} if decision else {}) | ({"subject": user(subject)} if subject else {})
        assert sequences(admin, limit=60, **filters) == right
        assert [entry["sequence"] for entry in admin.entries(limit=7, **filters)] == right[-7:]


def test_filters_find_what_a_scan_would_however_times_are_ordered(start, ledger_kind):
    gateway, chance = start(ledger_kind), random.Random(1)
    check_against_a_scan(gateway, disordered_log(gateway, chance), chance)


def test_the_migration_indexes_earlier_events_as_the_gateway_would(start, ledger_kind):
    gateway = start(ledger_kind)
    disordered_log(gateway, random.Random(2))
    record(gateway, [event()], tenant='"decision":"deny"')
    tables = ("audit_decisions", "audit_spans")
    written = [sorted(gateway.sql(f"SELECT * FROM {table}")) for table in tables]
    for table in tables:
        gateway.sql(f"DROP TABLE {table}")
    gateway.sql("UPDATE alembic_version SET version_num = '0007'")
    assert gateway.chain_problems() == []
    config = Config()
    config.set_main_option("script_location", str(Path(migrations.__file__).parent))
    with gateway.gateway.services.ledger.database.schema_connection() as config.attributes["connection"]:
        command.upgrade(config, "0008")
    assert all(written)
    assert [sorted(gateway.sql(f"SELECT * FROM {table}")) for table in tables] == written


@pytest.mark.parametrize(
    "filters",
    [
        {"decision": "deny"},
        {"decision": "deny", "subject": user("ana")},
        {"since": format_time(5 * SECOND), "until": format_time(6 * SECOND)},
    ],
)
def test_a_rare_event_is_found_without_reading_the_log(start, filters):
    gateway, steps = start("memory"), []
    record(gateway, (event(number * SECOND, "deny" if number == 5 else "allow") for number in range(5000)))
    gateway.gateway.services.ledger.database._writer.set_progress_handler(lambda: steps.append(1), 100)
    assert [entry["sequence"] for entry in gateway.admin().entries(**filters)] == [6]
    assert 0 < len(steps) * 100 < 10_000


def test_paging_ends_although_each_page_adds_an_event(gateway, ana, admin):
    for _ in range(3):
        ana.write()
    assert sequences(admin, limit=1) == [1, 2, 3]
    token = admin.call("ext/audit/tail", after=0, limit=1, in_full=True).data["next_token"]
    assert admin.call("ext/audit/tail", pagination_token=token, decision="deny").status == 400


def test_an_agent_finds_only_its_subjects_denials(gateway, ana, bo, admin):
    ana.get("nothing")
    bo.get("nothing")
    admin.write()
    assert [entry["sequence"] for entry in ana.entries(decision="deny")] == [1]
    assert [entry["credential"] for entry in admin.entries()[:3]] == ["none", "none", "admin.key"]


@pytest.mark.parametrize(
    "filters",
    [
        {"since": "2030-01-01T00:00:00"},
        {"since": "2030-01-02T00:00:00Z", "until": "2030-01-01T00:00:00Z"},
        {"decision": "no"},
    ],
)
def test_a_bad_filter_is_refused(admin, filters):
    assert admin.call("ext/audit/tail", **filters).status == 400


def test_the_command_filters_and_shows_a_blanked_event_as_erased(gateway, ana, cli):
    ana.get("first")
    gateway.clock.advance(86_400)
    ana.get("second")
    ana.write()
    tail = ("audit", "tail", *at(gateway), "--tenant", "acme", "--decision", "deny")

    def targets(*flags):
        return [
            json.loads(line)["event"]["target_memory_id"] for line in cli(*tail, "--json", *flags).stdout.splitlines()
        ]

    assert targets("--since", "2030-01-02") == ["second"]
    assert targets("--until", "2030-01-02 01:00+01:00") == ["first"]
    assert targets("--all", "-n", "1") == ["first", "second"]
    assert cli(*tail, "--since", "01/02/2030").exit_code == 2
    record(gateway, [event(operation="ext/subject/erase", blanks=[1])])
    gateway.sql("UPDATE audit_events SET details = NULL WHERE sequence = 1")
    assert cli(*tail).stdout.splitlines()[1].count("(erased)") == 4
    blanked = gateway.admin().entries(decision="deny")[0]
    assert (blanked["is_blanked"], "credential" in blanked) == (True, False)


def test_a_client_that_sends_no_newer_field_is_sent_none(start_gateway):
    admin = start_gateway().admin()
    admin.write(), admin.write()
    page = admin.call("ext/audit/tail", after=0, limit=1).data
    assert (set(page), page["cursor"], "credential" in page["entries"][0]) == ({"entries", "cursor"}, 1, False)
