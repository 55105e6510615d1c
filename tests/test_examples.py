import subprocess
import sys
from pathlib import Path

import pytest

from memwarden_gateway.clock import system_clock

from .support.servers import ThreadGateway, clean_environment

EXAMPLES = Path(__file__).parent.parent / "examples"
SCRIPTS = sorted(path.name for path in EXAMPLES.glob("*.py"))
NEED_AN_ADMIN = {"erasure.py", "review.py"}
# These start processes of their own or import a framework, which is too slow to do twice.
RUN_ONCE = {"langgraph_store.py", "mcp_client.py", "proxy.py", "sidecar.py", "switching_backends.py"}
PRINTS = {
    "bulk_transfer.py": ["Import: completed\nExported 50\nExported 50\nExported 20\n"],
    "erasure.py": ["Before: 1\n", "receipt says: complete\nAfter: 0\nBo keeps 1\n"],
    "expiry.py": ["TTL: ['Ana has seat 4A on the flight']\n", "one is expired\n", "the other: []\n"],
    "langgraph_store.py": ["1, ana: Which tea? -> I drink green tea\n", "2, bo: Which tea? -> I don't know\n"],
    "mcp_client.py": ["Over HTTP: Ana lives in Oslo\n", "Forgetting:"],
    "memorywire_store.py": ["For Ana: ['Ana drinks green tea']\n", "users: 2\n", "recalled: []\nErased: 2\n"],
    "proxy.py": ["The model sees: I live in Oslo\n", "user: I live in Oslo", "</recalled_memory>\n\nWhere do I live?"],
    "quickstart.py": ["Ana lives in Oslo\nBo's agent finds 0\nAfter forgetting: 0\n"],
    "review.py": ["While it is held: []\nOnce approved: Ana is allergic to peanuts\n"],
    "search.py": ["['Ana prefers green tea', 'Ana bought tea in Porto']\nOnly events: Ana bought", "finds 0\n"],
    "sidecar.py": ["Commit: queued\n", "<recalled_memory", "committed again: echo\n"],
    "switching_backends.py": ["From file: Ana lives in Oslo\n"],
    "write.py": ["First: created\nSaid again, the same memory: True\nNow: ['Ana lives in Oslo']\n"],
}


@pytest.fixture(scope="module")
def shared_gateway(tmp_path_factory):
    gateway = ThreadGateway(tmp_path_factory.mktemp("examples") / "data", clock=system_clock)
    yield gateway
    gateway.stop()


def test_every_script_is_in_the_index():
    index = (EXAMPLES / "README.md").read_text()
    assert [script for script in SCRIPTS if f"]({script})" not in index] == []
    assert sorted(PRINTS) == SCRIPTS


@pytest.mark.parametrize("script", SCRIPTS)
def test_an_example_prints_what_happened(script, shared_gateway, tmp_path):
    env = clean_environment(MGP_URL=shared_gateway.url, LANGSMITH_TRACING="false", LANGCHAIN_TRACING_V2="false")
    if script in NEED_AN_ADMIN:
        env["MGP_API_KEY"] = (shared_gateway.data_dir / "admin.key").read_text().strip()
    for _ in range(1 if script in RUN_ONCE else 2):
        command = [sys.executable, EXAMPLES / script]
        done = subprocess.run(command, capture_output=True, text=True, env=env, cwd=tmp_path, timeout=120)
        assert done.returncode == 0, done.stderr
        assert [text for text in PRINTS[script] if text not in done.stdout] == [], done.stdout


def test_the_sidecar_example_passes_on_why_its_sidecar_did_not_start(shared_gateway, tmp_path):
    env = clean_environment(MGP_URL=shared_gateway.url.replace("http", "ftp"))
    command = [sys.executable, EXAMPLES / "sidecar.py"]
    done = subprocess.run(command, capture_output=True, text=True, env=env, cwd=tmp_path, timeout=120)
    assert done.returncode and "--gateway" in done.stderr and "Traceback" not in done.stderr
