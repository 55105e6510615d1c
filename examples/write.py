"""Write a memory, repeat it, and correct it. Needs a gateway at MGP_URL."""

import os

from memwarden import MGPClient

URL = os.environ.get("MGP_URL", "http://127.0.0.1:8080")

with MGPClient(URL) as client:
    ana = client.bind(agent="assistant", subject="ana", tenant="example-write")
    first = ana.remember("Ana lives in Porto", key="home")
    print("First:", first.resolution)
    print("Said again, the same memory:", ana.remember("Ana lives in Porto", key="home").memory_id == first.memory_id)

    # A new statement under the same key supersedes the old one.
    moved = ana.remember("Ana lives in Oslo", key="home")
    print("Now:", [result.consumable_text for result in ana.recall("Where does Ana live?")])

    for written in (first, moved):
        ana.forget(written.memory_id)
