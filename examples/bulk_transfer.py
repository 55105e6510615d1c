"""Import many memories as a task, and export them in pages. Needs a gateway at MGP_URL."""

import os

from memwarden import MGPClient, PolicyContextBuilder
from memwarden.protocol import Json

URL = os.environ.get("MGP_URL", "http://127.0.0.1:8080")
caller = PolicyContextBuilder("importer", subject_id="ana", tenant_id="example-transfer")
memories = [
    {
        "memory_id": f"note-{number}",
        "subject": {"kind": "user", "id": "ana"},
        "scope": "user",
        "type": "semantic_fact",
        "content": {"statement": f"Note number {number}"},
        "source": {"kind": "document", "ref": "notebook"},
        "created_at": "2025-01-01T00:00:00Z",
    }
    for number in range(120)
]

with MGPClient(URL) as client:
    # Importing the same memories again changes nothing.
    accepted = client.import_memories(caller.build("write"), {"memories": memories, "execution_mode": "async"}).data
    task = client.wait_for_task(accepted["task"]["task_id"], poll_interval_seconds=0.1)
    print("Import:", task.status)

    payload: Json = {"limit": 50}
    while True:
        page = client.export_memories(caller.build("read"), payload).data.to_wire()
        print("Exported", len(page["memories"]))
        if not page.get("next_token"):
            break
        payload["pagination_token"] = page["next_token"]
