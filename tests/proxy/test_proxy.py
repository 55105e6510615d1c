"""The real OpenAI client, and raw HTTP, through the proxy to a model server on loopback."""

import gzip
import json
import socket
import threading
from types import SimpleNamespace

import httpx
import openai
import pytest

from benchmarks.model_server import ANSWER, Reply, answer, event, streamed

from ..support.servers import eventually

CHAT = "/v1/chat/completions"
FACT, QUESTION = "My parrot is called Zephyr", "What is my parrot called?"
CALL = {"index": 0, "id": "c1", "type": "function", "function": {"name": "look", "arguments": '{"a": 1}'}}
ODD = b'{ "seed": 1%s, "p": 1.10, "new": {"a":"\\u00e9"},"messages":[{"role":"user","content":"My parrot?"}]}' % (
    b"0" * 40
)


def user(text):
    return {"role": "user", "content": text}


def ask(client, *messages, stream=False, **more):
    messages = [user(each) if isinstance(each, str) else each for each in messages]
    reply = client.chat.completions.create(model="m", messages=messages, stream=stream, **more)
    if stream:
        return "".join(chunk.choices[0].delta.content or "" for chunk in reply)
    return reply.choices[0].message.content


@pytest.mark.parametrize("stream", [False, True])
def test_a_fact_reaches_the_next_conversation_of_its_user_only(proxy, model, stream):
    assert ask(proxy.client(), FACT, stream=stream) == ANSWER
    assert proxy.settled() == [ANSWER, FACT]
    rules = {"role": "system", "content": "Be brief."}
    assert ask(proxy.client(), rules, QUESTION, stream=stream) == ANSWER
    first, last = json.loads(model.calls[-1].body)["messages"]
    assert (first, last["role"], FACT in last["content"]) == (rules, "user", True)
    assert last["content"].endswith(f"\n\n{QUESTION}")
    ask(proxy.client("bo"), QUESTION, stream=stream)
    assert json.loads(model.calls[-1].body)["messages"] == [user(QUESTION)]


def test_turns_made_while_the_gateway_is_dead_arrive_once(start_process, start_proxy):
    gateway = start_process()
    proxy = start_proxy(gateway)
    gateway.kill()
    for stream, text in [(False, "First thing"), (True, "Second thing"), (True, "First thing")]:
        assert ask(proxy.client(), text, stream=stream) == ANSWER
    gateway.stop()
    proxy.gateway = start_process("--port", gateway.url.rpartition(":")[2])
    assert [text for text in proxy.settled() if text != ANSWER] == ["First thing", "Second thing"]


def test_history_retries_and_tool_loops_double_nothing(proxy, model):
    replies = iter([lambda _: Reply([b"{}"], {"retry-after-ms": "1"}, 500)])
    model.respond = lambda call: next(replies, lambda call: answer(call, "Looking", "tool_calls", tool_calls=[CALL]))(
        call
    )
    history = [{"role": "system", "content": "House rules"}, user(FACT)]
    reply = proxy.client().with_options(max_retries=1).chat.completions.create(model="m", messages=history)
    assert reply.choices[0].message.tool_calls[0].function.arguments == '{"a": 1}'
    assert proxy.settled() == [FACT]
    history += [{"role": "assistant", "tool_calls": [CALL]}, {"role": "tool", "tool_call_id": "c1", "content": "Out"}]
    for wording in ("Found it", "Found it again"):
        model.respond = lambda call, wording=wording: answer(call, wording)
        ask(proxy.client(), *history)
        assert proxy.settled() == ["Found it", FACT]
    # The prompt's start stays the same throughout the loop, so the model server's cache holds.
    assert json.loads(model.calls[2].body)["messages"] == history
    model.respond = lambda call: answer(call, "Half an ans", "length")
    ask(proxy.client(), *history, {"role": "assistant", "content": "Found it"}, "Thanks a lot", stream=True)
    assert proxy.settled() == ["Found it", FACT, "Thanks a lot"]


@pytest.mark.parametrize("mode", ["off", "shadow", "primary"])
def test_the_body_changes_only_by_the_block(start_gateway, start_proxy, model, mode):
    gateway = start_gateway()
    gateway.agent().write(FACT)
    proxy = start_proxy(gateway, mode=mode)
    note = proxy.http.post(CHAT, content=ODD).headers["MGP-Memory"]
    sent, (before, _, after) = model.calls[-1].body, ODD.partition(b"My parrot?")
    assert (sent.startswith(before), sent.endswith(b"My parrot?" + after)) == (True, True)
    assert (sent == ODD, FACT.encode() in sent) == (mode != "primary", mode == "primary")
    assert note == {"primary": "recalled"}.get(mode, mode)


@pytest.mark.parametrize(
    ("is_trusted", "header", "fields", "note"),
    [
        (False, None, {}, "no-subject"),
        (False, None, {"user": "ana"}, "no-subject"),
        (True, None, {"user": "ana"}, "recalled"),
        (True, "ana", {"safety_identifier": "ana"}, "recalled"),
        (True, "ana", {"user": "bo"}, "bad-identity"),
        (True, None, {"user": "ana", "safety_identifier": "bo"}, "bad-identity"),
        (True, None, {"user": ["ana"]}, "bad-identity"),
    ],
)
def test_whose_memory_it_is(start_gateway, start_proxy, model, is_trusted, header, fields, note):
    gateway = start_gateway()
    gateway.agent().write(FACT)
    proxy = start_proxy(gateway, trust_user_field=is_trusted)
    body = json.dumps({"messages": [user(QUESTION)], **fields}).encode()
    del proxy.http.headers["MGP-Subject-Id"]
    reply = proxy.http.post(CHAT, content=body, headers={"MGP-Subject-Id": header} if header else {})
    assert (reply.status_code, reply.headers["MGP-Memory"]) == (200, note)
    assert (model.calls[-1].body == body, proxy.settled() == [FACT]) == (note != "recalled",) * 2


def test_each_credential_goes_one_way(start_gateway, start_proxy, model):
    gateway = start_gateway(auth_mode="api_key")
    proxy = start_proxy(gateway, api_key=(key := gateway.key("agent")))
    model.respond = lambda call: Reply(answer(call).chunks, {"Set-Cookie": "seat=ana"})
    for _ in range(2):
        httpx.post(proxy.url + CHAT, content=ODD, headers={**proxy.http.headers, "X-MGP-API-Key": "k", "X-Own": "1"})
    ask(proxy.client(), FACT)
    assert (model.calls[0].headers["X-Own"], model.calls[-1].headers["Authorization"]) == ("1", "Bearer model-key")
    sent = "".join(str(call.headers) for call in model.calls)
    assert (key in sent, "mgp-" in sent.lower(), "seat" in sent) == (False, False, False)
    assert FACT in proxy.settled()


@pytest.mark.parametrize("is_compressed", [False, True])
def test_a_stream_passes_byte_for_byte_and_unbuffered(proxy, model, is_compressed):
    raw = event({"content": "Blåbær"}) + event({"content": "No"}, "stop", 1) + event({}, "stop") + b"data: [DONE]\n\n"
    raw, headers = (gzip.compress(raw), {"Content-Encoding": "gzip"}) if is_compressed else (raw, {})
    has_arrived = threading.Event()

    def bytewise():
        yield raw[:1]
        assert has_arrived.wait(15)
        yield from (bytes([byte]) for byte in raw[1:])

    model.respond = lambda _: streamed(bytewise(), **headers)
    with proxy.http.stream("POST", CHAT, content=ODD, headers={"Accept-Encoding": "br, gzip"}) as reply:
        first = next(chunks := reply.iter_raw())
        has_arrived.set()
        assert first + b"".join(chunks) == raw
    assert (model.calls[0].body, model.calls[0].headers["Accept-Encoding"]) == (ODD, "gzip")
    assert proxy.settled() == ["Blåbær", "My parrot?"]


@pytest.mark.parametrize("has_started", [False, True])
def test_hanging_up_cancels_the_call(proxy, model, has_started):
    is_cancelled = threading.Event()

    def stall(call):
        yield from [event({"content": "Half"})] * has_started
        call.wait_for_hang_up()
        is_cancelled.set()

    model.respond = lambda call: streamed(stall(call) if has_started else list(stall(call)))
    connection = proxy.connection()
    connection.request("POST", CHAT, ODD, dict(proxy.http.headers))
    eventually(lambda: connection.getresponse().read(1) if has_started else model.calls)
    connection.close()
    assert is_cancelled.wait(15)
    assert proxy.settled() == ["My parrot?"] * has_started


def test_a_broken_reply_stays_broken(proxy, model):
    def break_off():
        yield event({"content": "Half"})
        raise ConnectionError

    model.respond = lambda _: streamed(break_off())
    with pytest.raises(httpx.RemoteProtocolError):
        proxy.http.post(CHAT, content=ODD)
    assert proxy.settled() == ["My parrot?"]


def test_errors_and_other_routes_pass_through(proxy, model):
    model.respond = lambda _: Reply([b'{"error": {"code": "slow"}}'], {"Retry-After": "7"}, 429)
    with pytest.raises(openai.RateLimitError) as refused:
        ask(proxy.client(), FACT)
    assert (refused.value.code, refused.value.response.headers["Retry-After"]) == ("slow", "7")
    for sent in [("GET", "/v1/models/a%2Fb?x=%20", b""), ("POST", "/v1/embeddings", ODD), ("POST", CHAT, b"{\xff")]:
        assert proxy.http.request(*sent[:2], content=sent[2]).status_code == 429
        assert (model.calls[-1].method, model.calls[-1].path, model.calls[-1].body) == sent
        assert "Transfer-Encoding" not in model.calls[-1].headers
    assert (proxy.http.get("/v1/%2e%2e/other").status_code, len(model.calls)) == (400, 4)
    assert proxy.settled() == []


def test_a_dead_model_server_is_a_502(proxy, model):
    model.shutdown(), model.server_close()
    with pytest.raises(openai.InternalServerError) as failed:
        ask(proxy.client(), FACT)
    assert (failed.value.status_code, failed.value.code, proxy.settled()) == (502, "upstream_unavailable", [])


def test_a_silent_gateway_and_a_full_spool_fail_no_reply(start_proxy, caplog):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        gateway = SimpleNamespace(url=f"http://127.0.0.1:{silent.getsockname()[1]}")
        proxy = start_proxy(gateway, deadline_seconds=0.05, max_spool_bytes=1)
        reply = proxy.http.post(CHAT, content=ODD)
    assert (reply.status_code, reply.headers["MGP-Memory"], ANSWER in reply.text) == (200, "unavailable", True)
    eventually(lambda: "The spool is full" in caplog.text)


def test_odd_text_and_huge_requests_are_answered(proxy, model, monkeypatch):
    for text in ("Half \ud83d", "", "?", "\0"):
        assert proxy.http.post(CHAT, content=json.dumps({"messages": [user(text)]})).status_code == 200
    assert "Half ?" in proxy.settled()
    monkeypatch.setattr("memwarden_gateway.sidecar.proxy.app.MAX_COPIED_BYTES", 100)
    body = json.dumps({"messages": [user("long " * 100_000)]}).encode()
    assert (proxy.http.post(CHAT, content=body).headers["MGP-Memory"], model.calls[-1].body) == ("too-large", body)
