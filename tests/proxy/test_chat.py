"""Reading requests and replies, with no server."""

import gzip
import json
import zlib

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.model_server import event
from memwarden_gateway.sidecar.proxy.chat import Chat
from memwarden_gateway.sidecar.proxy.reply import finished_answer
from memwarden_gateway.sidecar.proxy.upstream import base_url

STREAM = event({"content": "Blå"}) + event({"content": "bær\u2028!"}) + event({}, "stop") + b"data: [DONE]\n\n"
VALUES = st.recursive(
    st.none() | st.integers() | st.text('"\\,:{}[] é', max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["messages", "content"]), inner),
    max_leaves=5,
)


def chat(*messages):
    return Chat(json.dumps({"messages": [{"role": role, "content": text} for role, text in messages]}).encode())


def read(raw, **headers):
    return finished_answer(httpx.Headers({"content-type": "text/event-stream; charset=utf-8", **headers}), raw)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(VALUES, st.text(max_size=8), st.sampled_from([None, 0, "\t"]))
def test_only_the_last_user_message_changes(other, block, indent):
    def request(text):
        messages = [{"role": "user", "content": "a"}, {"x": other, "content": text, "role": "user"}, {"content": other}]
        return {"before": other, "messages": messages, "after": other}

    body = json.dumps(request("b"), indent=indent, ensure_ascii=False).encode()
    assert json.loads(Chat(body).with_block(block)) == request(f"{block}\n\nb")


def test_no_other_byte_is_written_again():
    body = b' {"messages":1, "n": %s,"p":1.10e999,"m\\u0065ssages" : [ {"role":"user","content": "%s\\ud800"} ]}\n'
    assert Chat(body % (b"9" * 5000, b"")).with_block("M") == body % (b"9" * 5000, b"M\\n\\n")


@pytest.mark.parametrize("parts", [[], [{"type": "image_url", "image_url": {}}, {"type": "text", "text": "What?"}]])
def test_content_in_parts_gets_one_more(parts):
    asked = chat(("user", parts))
    assert json.loads(asked.with_block("M"))["messages"][0]["content"] == [{"type": "text", "text": "M\n\n"}, *parts]
    assert asked.question == ("What?" if parts else "")


@pytest.mark.parametrize(
    "body",
    [b"", b"\xff", b"[]", b"[" * 10**5, b'{"messages":[1]}', b'{"messages":[]}', b'{"messages":[{"role":"user"}]}'],
    ids=range(7),
)
def test_what_is_no_chat(body):
    with pytest.raises(ValueError):
        Chat(body)


def test_only_the_latest_words_are_new():
    history = [("system", "Rules"), ("user", "yes"), ("assistant", "Sure?"), ("user", "yes"), ("user", "yes")]
    turns = chat(*history).new_turns("Done")
    assert [(turn.role, turn.text) for turn in turns] == [("user", "yes"), ("user", "yes"), ("assistant", "Done")]
    assert len({turn.key for turn in turns}) == 3
    assert chat(("system", "It is noon"), *history[1:]).new_turns("Done") == turns
    assert chat(*history, ("assistant", None), ("tool", "42")).new_turns("Done") == turns[2:]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_a_stream_is_put_together(line_end):
    extras = b": ping\n\n" + event({"content": "other"}, "length", 1) + b'data:{"choices":\ndata: [], "usage": {}}\n\n'
    assert read((extras + STREAM).replace(b"\n", line_end)) == "Blåbær\u2028!"


@pytest.mark.parametrize(("name", "compress"), [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_a_compressed_stream(name, compress):
    assert read(compress(STREAM), **{"content-encoding": name}) == "Blåbær\u2028!"
    assert read(STREAM, **{"content-encoding": name}) == ""


def test_an_answer_cut_short_is_none():
    assert {read(STREAM[:end]) for end in range(STREAM.index(b'"stop"'))} == {""}
    assert read(STREAM.replace(b'"stop"', b'"length"')) == ""
    for first in (b'data: {"error": {"message": "no"}}\n\n', b"data: 1\n\n", event({"tool_calls": [{}]})):
        assert read(first + STREAM) == ""


def test_base_urls():
    assert base_url("http://127.0.0.1:1") == base_url("http://127.0.0.1:1/v1/") == "http://127.0.0.1:1/v1"
    assert base_url("http://127.0.0.1:1/openai/v2") == "http://127.0.0.1:1/openai/v2"
    for url in ("", "127.0.0.1:1", "http://a:b@127.0.0.1", "http://127.0.0.1/?a=1", "http://127.0.0.1:x"):
        with pytest.raises(ValueError, match="base URL"):
            base_url(url)
