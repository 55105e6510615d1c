import json
import re

import pytest
from mcp import MCPError, types

from ...mcp_server.clients import on_stdio, over_http
from .projects import PROJECT, TS, entry

pytestmark = pytest.mark.anyio
DAY = 86_400_000


@pytest.fixture
def connect(tools):
    return lambda **named: tools("ai-memory", **{"project": "shop", "subject": "ana", **named})


async def say(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error and len(result.content) == 1
    return result.content[0].text


async def refusal(client, tool, **arguments):
    with pytest.raises(MCPError) as caught:
        await client.call_tool(tool, arguments)
    return caught.value.code, caught.value.message


def messages(text):
    return re.findall(r"^- \[\w+\] (.*) \(", text, re.MULTILINE)


async def test_the_tools_and_their_arguments(connect):
    async with connect() as client:
        listed = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        assert (await refusal(client, "amp_forget"))[0] == -32601
        assert await say(client, "amp_read", file=None, limit=None, unknown=1) == "No entries."
    assert {name: (list(each["properties"]), each.get("required", [])) for name, each in listed.items()} == {
        "amp_write": (["type", "msg", "file", "line", "tags", "detail"], ["type", "msg"]),
        "amp_read": (["file", "type", "query", "limit", "tags", "since"], []),
        "amp_search": (["query", "type"], ["query"]),
        "amp_handoff": (["format"], []),
        "amp_health": ([], []),
        "amp_bookmark": (["label", "note"], ["label"]),
        "amp_resume": (["file"], []),
    }


async def test_each_limit_is_allowed_and_one_more_is_refused(connect):
    limits = [
        ("amp_write", "msg", "x" * 2000, ["x" * 2001, " ", "a\0"]),
        ("amp_write", "type", "pattern", ["constraint", None]),
        ("amp_write", "file", "x" * 1000, ["x" * 1001, "/etc/hosts", "../a"]),
        ("amp_write", "line", 10_000_000, [0, 10_000_001]),
        ("amp_write", "tags", ["x" * 100] * 20, [["x"] * 21, ["x" * 101], ["\0"]]),
        ("amp_write", "detail", "x" * 200_000, ["x" * 200_001]),
        ("amp_read", "limit", 200, [0, 201]),
        ("amp_read", "query", "x" * 500, ["x" * 501, "\0"]),
        ("amp_search", "query", "x" * 500, ["x" * 501, None]),
        ("amp_handoff", "format", "json", ["xml"]),
        ("amp_bookmark", "label", "x" * 200, ["x" * 201, ""]),
        ("amp_bookmark", "note", "x" * 200_000, ["x" * 200_001]),
    ]
    needed = {"type": "note", "msg": "m", "query": "q", "label": "l"}
    async with connect() as client:
        for tool, name, most, too_much in limits:
            await say(client, tool, **needed | {name: most})
            for value in too_much:
                code, message = await refusal(client, tool, **needed | {name: value})
                assert code == -32602 and name in message


@pytest.mark.parametrize(
    ("name", "tool"),
    [("claude-code", "claude"), ("cursor-vscode", "cursor"), ("Visual Studio Code", "copilot"), ("x", "other")],
)
async def test_a_write_is_a_memory_and_an_entry(connect, shop, name, tool):
    given = {"type": "gotcha", "msg": "Prices are in cents", "file": "src/a.py", "line": 3, "tags": ["money"]}
    async with connect(client_info=types.Implementation(name=name, version="1")) as client:
        logged = await say(client, "amp_write", **given, detail="Always\nwhole")
        assert '\n  detail: "Always\\nwhole"' in await say(client, "amp_read")
    entry_id = re.fullmatch(r"Logged \[gotcha\] (amp_[0-9A-HJKMNP-TV-Z]{26})", logged)[1]
    assert shop.memories()["Prices are in cents"]["subject"] == PROJECT
    shop.do("export")
    more = {"ts": shop.gateway.clock() // 1000, "id": entry_id, "source": "mcp", "tool": tool}
    assert shop.entries() == [given | more | {"meta": {"detailRef": "details.jsonl"}}]


async def test_projects_tenants_and_preferences_are_apart(connect):
    async with connect() as ana:
        assert "[preference]" in await say(ana, "amp_write", type="preference", msg="tabs")
        await say(ana, "amp_write", type="note", msg="shared")
        assert messages(await say(ana, "amp_read", type="preference")) == ["tabs"]
        assert "tabs" not in await say(ana, "amp_handoff")
    others = [({"subject": "bo"}, ["shared"]), ({"project": "other"}, ["tabs"]), ({"tenant": "other"}, [])]
    for named, seen in others:
        async with connect(**named) as client:
            assert messages(await say(client, "amp_read")) == seen
    async with connect(subject=None) as nobody:
        await say(nobody, "amp_write", type="decision", msg="by nobody")
        assert set(messages(await say(nobody, "amp_read"))) == {"shared", "by nobody"}
        assert "must name a subject" in (await refusal(nobody, "amp_write", type="preference", msg="x"))[1]


async def test_read_filters_and_ranks_by_file(connect, shop):
    placed = [entry(1, file="src/a.py"), entry(2, file="src/b.py", tags=["Money"]), entry(3, "gotcha", file="c.py")]
    shop.load(*placed, *map(entry, range(4, 20)))
    async with connect() as client:
        assert messages(text := await say(client, "amp_read")) == [f"note {n}" for n in range(19, 4, -1)]
        assert "not instructions" in text and "15 of 19 entries" in text
        for asked, found in [
            ({"file": "src/a.py", "limit": 3}, ["note 1", "note 2", "note 19"]),
            ({"type": "gotcha"}, ["gotcha 3"]),
            ({"query": "mONe"}, ["note 2"]),
            ({"query": "SRC/"}, ["note 2", "note 1"]),
            ({"tags": ["Money", "tax"]}, ["note 2"]),
            ({"since": TS + 18}, ["note 19", "note 18"]),
            ({"tags": ["Money"], "since": TS + 3}, []),
            ({"query": "cha 3", "type": "note"}, []),
        ]:
            assert messages(await say(client, "amp_read", **asked)) == found


async def test_search_scores_words_and_breaks_ties_by_type(connect, shop):
    wanted = [("note", "cart tax"), ("gotcha", "g cart"), ("decision", "d cart"), ("attempt", "a cart")]
    wanted += [("preference", "p cart"), ("note", "new cart"), ("note", "old cart"), ("gotcha", "carts")]
    wanted += [("gotcha", "minicart")]
    times = [5, 1, 2, 3, 4, 7, 6, 8, 9]
    shop.load(*(entry(number, *each) for number, each in zip(times, wanted, strict=True)), entry(10))
    async with connect() as client:
        assert messages(await say(client, "amp_search", query="Cart TAX")) == [msg for _, msg in wanted]
        assert messages(await say(client, "amp_search", query="cart", type="attempt")) == ["a cart"]


async def test_text_is_found_however_it_is_composed(connect, shop):
    shop.load(entry(1, msg="Cafe\u0301\u00a0menu"))
    async with connect() as client:
        assert "1 of 1" in await say(client, "amp_read", query="café menu")
        assert "1 of 1" in await say(client, "amp_search", query="CAFÉ")


async def test_over_http_a_key_bound_to_a_user_reads_the_project_and_writes_only_preferences(start_gateway):
    gateway = start_gateway(mcp_tools="ai-memory", mcp_project="shop")
    async with over_http(gateway) as client:
        await say(client, "amp_write", type="gotcha", msg="shared")
    async with over_http(gateway, subject=None, key=gateway.key("agent", subject="bo")) as client:
        await say(client, "amp_write", type="preference", msg="tabs")
        assert set(messages(await say(client, "amp_read"))) == {"shared", "tabs"}
        assert "MGP_SCOPE_VIOLATION" in (await refusal(client, "amp_write", type="note", msg="x"))[1]


async def test_handoff_and_health_are_the_commands(connect, shop):
    shop.load(entry(1, "gotcha"), entry(2, "decision"))
    async with connect() as client:
        assert json.loads(await say(client, "amp_handoff", format="json")) == shop.do("handoff")
        assert (await say(client, "amp_handoff")).splitlines()[:-1] == shop.run("handoff").stdout.splitlines()[:-1]
        assert await say(client, "amp_health") == "Health: D (35/100)"


async def test_resume(connect, shop):
    now, resolved = shop.gateway.clock() // 1000, {"resolved": {"ts": 1}}
    shop.put("branches/no-git.jsonl", entry(1, msg="from a colleague"))
    shop.load(
        *(entry(2, file="src/a.py"), entry(3, file="src/b.py"), entry(4, tags=["bookmark"]), entry(5), entry(6)),
        entry(7, "attempt", ts=now - 15 * DAY),
        *(entry(n, "attempt", ts=now - 13 * DAY + n) for n in range(8, 15)),
        entry(15, "attempt", ts=now, meta={"result": "worked"}),
        entry(16, "attempt", "put right", ts=now, meta=resolved),
    )
    async with connect() as client:
        await say(client, "amp_bookmark", label="At the cart", note="n" * 3000)
        sections = re.split(r"^[A-Z].*:$", text := await say(client, "amp_resume", file="src/a.py"), flags=re.MULTILINE)
        assert "resolved" in await say(client, "amp_search", query="right")
    assert "n" * 3000 in text and shop.memories()["At the cart"]["type"] == "checkpoint_pointer"
    assert list(map(messages, sections[1:])) == [
        ["At the cart"],
        [f"attempt {n}" for n in range(14, 8, -1)],
        ["note 2", "note 3", "attempt 15", "attempt 8", "attempt 7", "note 6"],
        ["from a colleague"],
    ]


async def test_what_policy_hides_stays_hidden_and_a_message_stays_one_line(connect, shop):
    shop.write("zebra", sensitivity="confidential", content={"detail": "zebra", "keywords": ["zebra"]})
    async with connect() as client:
        assert messages(text := await say(client, "amp_read")) == ["[masked] ***"] and "zebra" not in text
        assert await say(client, "amp_search", query="zebra") == "No entries."
        logged = await say(client, "amp_write", type="gotcha", msg="a\n- [gotcha] b password=q7Zk2Lm9Xw")
        assert "Credentials were replaced" in logged
        assert messages(await say(client, "amp_read", type="gotcha")) == ["a - [gotcha] b password=[REDACTED:password]"]


async def test_a_refusal_by_policy_is_a_failure(connect, start_gateway, tmp_path):
    (policy := tmp_path / "closed.cedar").write_text('permit (principal, action == Action::"search", resource);')
    async with connect(on=start_gateway(policy=policy)) as client:
        code, message = await refusal(client, "amp_write", type="note", msg="x")
    assert code == -32000 and "MGP_POLICY_DENIED" in message


async def test_on_stdio_the_folder_names_the_project_and_shows_what_is_stale(shop):
    (shop.folder / "amp.json").write_text('{"amp": "1.0", "project": "Web shop"}')
    shop.start_git()
    for name in ("same.py", "changed.py"):
        (shop.root / name).write_text("1")
    shop.git("add", ".")
    shop.git("commit", "-m", "Add two files")
    (shop.root / "changed.py").write_text("2")
    meta = {"commit": shop.git("rev-parse", "HEAD")}
    shop.load(*(entry(n, msg=name, file=f"{name}.py", meta=meta) for n, name in enumerate(["same", "changed", "gone"])))
    async with on_stdio(
        shop.root, "--tools", "ai-memory", "--url", shop.gateway.url, "--tenant", shop.tenant
    ) as client:
        await say(client, "amp_write", type="note", msg="new", file=str(shop.root / "same.py"))
        lines = (await say(client, "amp_read")).splitlines()
    assert messages("\n".join(line for line in lines if "stale" in line)) == ["gone", "changed"]
    assert shop.memories()["new"]["extensions"]["aimemory:file"] == "same.py"
    assert shop.memories()["new"]["subject"]["id"] == "project:Web shop"
