"""`memwarden mcp`, as a process."""

import asyncio
import json
import subprocess

import pytest

from ..support.servers import clean_environment
from .clients import COMMAND, live_a_life, message, on_stdio, recalled, refusal, use

ANA = ("--subject", "ana", "--tenant", "acme")


@pytest.mark.anyio
async def test_through_a_gateway_even_the_admin_key_acts_as_an_agent(start_gateway, tmp_path):
    gateway = start_gateway(auth_mode="api_key", require_tenant_header=True)
    async with on_stdio(tmp_path, "--url", gateway.url, *ANA, env={"MGP_API_KEY": gateway.admin_key}) as client:
        memory_id = await live_a_life(client)
        events = gateway.admin(headers={"MGP-Tenant-Id": "acme"}).events(action="purge")
        assert [(e["target_memory_id"], e["actor"]["id"]) for e in events] == [(memory_id, "memwarden-mcp")]
        gateway.stop()
        assert f"No reply from {gateway.url}" in await refusal(client, "recall", query="tea")
    gateway.start()


@pytest.mark.anyio
async def test_it_opens_a_new_folder_under_the_settings_file(tmp_path):
    (tmp_path / "memwarden.toml").write_text('data_dir = "kept"\npolicy = "strict"\nmcp_subject = "ana"')
    async with on_stdio(tmp_path, mode="legacy") as client:
        await live_a_life(client)
        await use(client, "remember", statement="Ana has asthma", sensitivity="restricted")
        assert await recalled(client, "asthma") == []
    stored = b"".join(file.read_bytes() for file in (tmp_path / "kept").iterdir() if file.is_file())
    assert b"asthma" in stored and b"Bergen" not in stored


@pytest.mark.anyio
async def test_several_processes_and_a_gateway_write_at_once(gateway, tmp_path):
    subjects = ["ana", "ana", "bo"]
    ready = asyncio.Barrier(len(subjects) + 1)

    async def write(number, subject):
        flags = ("--data-dir", gateway.data_dir, "--tenant", "acme", "--subject", subject)
        async with on_stdio(tmp_path, *flags) as client:
            statements = ["tea for all", *(f"tea {number} {n}" for n in range(10))]
            await ready.wait()
            await asyncio.gather(*(use(client, "remember", statement=each) for each in statements))
            await ready.wait()
            return await recalled(client, "tea", limit=100)

    async def write_through_the_gateway():
        await ready.wait()
        await asyncio.to_thread(lambda: [gateway.agent().write(f"tea 9 {n}") for n in range(10)])
        await ready.wait()

    *found, _ = await asyncio.gather(*map(write, range(3), subjects), write_through_the_gateway())
    for texts, writers in zip(found, ((0, 1, 9), (0, 1, 9), (2,)), strict=True):
        assert sorted(texts) == sorted(["tea for all", *(f"tea {w} {n}" for w in writers for n in range(10))])
    assert len(gateway.admin().events(action="write")) == 43


def test_only_protocol_is_on_stdout_and_a_signal_leaves_no_purged_bytes(gateway, tmp_path):
    ids = [gateway.agent().write(f"Ana keeps walrus {n}").id for n in range(3)]
    gateway.stop()
    command = [*COMMAND, "--data-dir", gateway.data_dir, *ANA]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        command, **pipes, text=True, cwd=tmp_path, env=clean_environment(MGP_AUDIT_LOG="-")
    ) as server:

        def ask(body):
            print(json.dumps(body), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"]

        ask(
            message(
                "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "t", "version": "1"}
            )
        )
        for number, memory_id in enumerate(ids):
            assert not ask(message("tools/call", number, name="forget", arguments={"memory_id": memory_id}))["isError"]
        server.terminate()
        assert (server.wait(30), server.stdout.read()) == (0, "")
        assert [json.loads(line)["action"] for line in server.stderr] == ["purge"] * 3
    assert gateway.files_holding("walrus") == []
    gateway.start()
