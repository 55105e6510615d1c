"""Measures what the sidecar's proxy adds to the wait for a model's first token."""

import json
import statistics
import time
from contextlib import closing
from http.client import HTTPConnection
from itertools import cycle

import httpx

from . import BenchmarkError, servers
from .bench import Bench
from .load import send_all
from .model_server import model_server
from .report import Line, Report, Target
from .workload import AGENT, Workload

_SUBJECT = "user-0"
_PAIRS = 200
_WARM_UP_PAIRS = 3


def measure(bench: Bench) -> Report:
    memories, pairs = bench.sizes.per_subject, 3 if bench.options.quick else _PAIRS
    questions = cycle(text for position, text in bench.corpus.questions if position < memories)
    waits: dict[str, list[float]] = {"direct": [], "proxied": []}
    with bench.gateway(None) as (gateway, key), model_server() as model, bench.stores.scratch() as folder:
        send_all(gateway.port, Workload(bench.corpus, memories, key).filling())
        flags = ["--gateway", f"http://{servers.HOST}:{gateway.port}", "--upstream", model.url]
        # A recall that gave up would count as a quick one.
        flags += ["--subject", _SUBJECT, "--agent", AGENT, "--deadline-ms", "10000"]
        with (
            servers.sidecar(folder, *flags, *([f"--api-key={key}"] if key else [])) as port,
            closing(HTTPConnection(servers.HOST, model.server_port, timeout=30)) as direct,
            closing(HTTPConnection(servers.HOST, port, timeout=30)) as proxied,
            httpx.Client(base_url=f"http://{servers.HOST}:{port}", trust_env=False) as sidecar,
        ):
            for number in range(_WARM_UP_PAIRS + pairs):
                messages = [{"role": "user", "content": f"{next(questions)} ({number})"}]
                body = json.dumps({"model": "loopback", "stream": True, "messages": messages}).encode()
                waits["direct"].append(_first_token_ms(direct, body))
                waits["proxied"].append(_first_token_ms(proxied, body))
                if model.calls[-1].body == body:
                    raise BenchmarkError(f"Nothing was recalled for {messages}.")
                _await_commits(sidecar, 2 * (number + 1))
    cuts = {way: statistics.quantiles(each[_WARM_UP_PAIRS:], n=100, method="inclusive") for way, each in waits.items()}
    figures = {way: {"p50_ms": each[49], "p95_ms": each[94]} for way, each in cuts.items()}
    rows = [[way, *(f"{ms:.2f}" for ms in each.values())] for way, each in figures.items()]
    added = figures["proxied"]["p50_ms"] - figures["direct"]["p50_ms"]
    return Report(
        f"{pairs} streamed chats each way, in turns; lexical recall over {memories} memories ({bench.corpus.name}), "
        "and the two turns that each chat adds.",
        {"first_token": figures},
        [["First token, ms", "p50", "p95"], *rows],
        [Line("Added by the proxy, p50", added, "{:.1f} ms", Target("under", 10))],
    )


def _first_token_ms(connection: HTTPConnection, body: bytes) -> float:
    started = time.perf_counter()
    connection.request("POST", "/v1/chat/completions", body, {"Content-Type": "application/json"})
    reply = connection.getresponse()
    first = reply.readline()
    waited = time.perf_counter() - started
    if b'"content"' not in first or b"[DONE]" not in reply.read():
        raise BenchmarkError(f"Wanted a streamed answer, and got {reply.status} with {first!r}.")
    return waited * 1000


def _await_commits(sidecar: httpx.Client, count: int) -> None:
    """As they would arrive while a user reads the answer."""
    deadline = time.monotonic() + 30
    while (spool := sidecar.get("/status").json()["spool"])["delivered"] < count:
        if time.monotonic() > deadline:
            raise BenchmarkError(f"Wanted {count} turns delivered: {spool}")
        time.sleep(0.01)
