"""memorywire's own client, over the gateway. Needs the extra `memorywire`, and a gateway at MGP_URL."""

import asyncio
import os

from memorywire import Memory

from memwarden.memorywire import MemwardenStore

URL = os.environ.get("MGP_URL", "http://127.0.0.1:8080")


async def main() -> None:
    memory = Memory("assistant", stores=[MemwardenStore(URL, tenant="example-memorywire")])
    await memory.remember("Ana drinks green tea", user_id="ana", source="user")
    await memory.remember("Bo drinks black tea", user_id="bo", source="user")
    print("For Ana:", [hit.content for hit in await memory.recall("tea", user_id="ana")])
    print("For all of this agent's users:", len(await memory.recall("tea")))

    staged = await memory.remember("Ana is allergic to peanuts", user_id="ana", approval_required=True)
    print(f"Held for review at {staged.approval_url}, and recalled: {await memory.recall('peanuts')}")
    await memory.forget(ids=[staged.id], user_id="ana", hard_delete=True)

    forgotten = await memory.forget(filter={"source": "user"}, hard_delete=True)
    print("Erased:", len(forgotten.forgotten_ids))
    await memory.close()


asyncio.run(main())
