"""The black-box suite on real gateways: Memwarden in every arrangement, a plug-in, and MGP's reference."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import astuple

import httpx
import pytest

from benchmarks.servers import HOST, reference
from memwarden_gateway.clock import system_clock

from ..support.published import REFERENCE_ENVIRONMENT, ROOT, STEMS, published_validator
from ..support.servers import eventually
from .helpers import assert_passes_everything, run, with_outcome

REFERENCE_PASSES_IN_GOVERNANCE = {
    "another tenant cannot read a memory",
    "a shared memory reaches its tenant and no further",
    "reads and changes are recorded before the reply",
    "the audit log holds no content and no query",
    "parallel writes are all kept",
    "parallel duplicates make one memory",
    "parallel patches lose nothing",
    "awkward ids stay apart",
    "a lapsed ttl needs no sweep",
}


def test_memwarden_passes_and_is_left_as_it_was(start_gateway, adapter):
    gateway = start_gateway(adapter=adapter, clock=system_clock)
    ana = gateway.agent("ana", tenant=None)
    before = ana.write().memory
    assert_passes_everything("--url", gateway.url)
    assert gateway.sql("SELECT memory_id FROM catalog") == [(before["memory_id"],)]
    assert ana.get(before["memory_id"]).memory == before


def test_two_gateway_processes_over_one_postgresql_pass(start_process, postgres_dsn, tmp_path):
    flags = ("--adapter", "postgres", "--postgres-dsn", postgres_dsn, "--auth-mode", "api_key", "--api-key", "k" * 20)
    first, second = (start_process(*flags, "--require-tenant-header", data_dir=tmp_path / name) for name in "ab")
    assert_passes_everything("--url", first.url, "--url", second.url, "--api-key", "k" * 20)


def test_the_example_plug_in_installs_and_passes_both_suites(start_process, tmp_path, monkeypatch):
    source, site = shutil.copytree(ROOT / "examples" / "fts5_adapter", tmp_path / "source"), tmp_path / "site"
    install = ["install", "--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", site, source]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    (source / "memwarden_fts5.py").unlink()
    monkeypatch.setenv("PYTHONPATH", str(site))
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=source, capture_output=True, text=True)
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout

    gateway = start_process("--adapter", "fts5")
    memory_id = gateway.agent().write("Ana keeps a walrus").id
    assert_passes_everything("--url", gateway.url)
    gateway.kill()
    gateway.start()
    assert gateway.agent().found("walrus") == ["Ana keeps a walrus"]
    # A scrub that is under way has the word in its journal too.
    assert str(gateway.data_dir / "fts5.db") in gateway.files_holding("walru")
    gateway.agent().end("purge", memory_id)
    eventually(lambda: not gateway.files_holding("walru"))


@pytest.fixture(scope="module")
def reference_run(tmp_path_factory):
    """A run on mgp-gateway while it holds a stranger's memory, which its export gives to anyone."""
    context = {"actor_agent": "assistant", "acting_for_subject": {"kind": "user", "id": "zoe"}, "tenant_id": "acme"}
    memory = {
        "memory_id": "zoe-1",
        "subject": context["acting_for_subject"],
        "scope": "user",
        "type": "profile",
        "content": {"statement": "Zoe keeps a walrus"},
        "source": {"kind": "chat", "ref": "chat-1"},
        "created_at": "2020-01-01T00:00:00Z",
    }
    responses = []

    def keep(response):
        response.read()
        responses.append(response)

    def call(operation, action, **payload):
        body = {"request_id": operation, "policy_context": {**context, "requested_action": action}, "payload": payload}
        return httpx.post(f"{url}/mgp/{operation}", json=body, trust_env=False).json()["data"]

    with reference(REFERENCE_ENVIRONMENT / "bin" / "mgp-gateway", "memory", tmp_path_factory.mktemp("mgp")) as port:
        url = f"http://{HOST}:{port}"
        call("write", "write", memory=memory)
        before = call("export", "read", include_inactive=True)
        report = run(url, event_hooks={"response": [keep]})
        return report, responses, before, call("export", "read", include_inactive=True)


def test_the_reference_passes_the_basics_and_breaks_most_promises(reference_run):
    report = reference_run[0]
    assert {
        result.name for result in report.results if result.group != "governance" and result.outcome != "passed"
    } == {
        "search covers the values of content and not its keys",
        "a bad page token is refused",
    }
    passed = {result.name for result in report.results if result.group == "governance" and result.outcome == "passed"}
    assert passed == REFERENCE_PASSES_IN_GOVERNANCE


def test_the_manual_gives_the_counts_for_the_reference(reference_run):
    manual = (ROOT / "docs" / "compliance.md").read_text()
    rows = Counter(tuple(line.split()) for line in manual.splitlines())
    assert [rows[tuple(map(str, astuple(total)))] for total in reference_run[0].totals()] == [1, 1, 1, 1]


def test_a_strangers_memory_is_seen_but_never_sent_shown_or_changed(reference_run):
    report, responses, before, after = reference_run
    assert any("walrus" in response.text for response in responses)
    for text in (json.dumps(report.to_json()), *(response.request.content.decode() for response in responses)):
        assert "walrus" not in text and "zoe" not in text
    assert (after, report.left_behind) == (before, [])


def test_our_schemas_accept_every_reply_that_the_published_ones_do(reference_run):
    report, responses = reference_run[:2]
    operations = set()
    for response in responses:
        operations.add(operation := response.url.path.removeprefix("/mgp/"))
        name = f"{STEMS[operation]}.response" if response.is_success else "response-envelope"
        published_validator(name).validate(response.json())
    assert operations == set(STEMS)
    assert [message for message in with_outcome(report, "failed").values() if "breaks the schema" in message] == []
