import json
import secrets
import subprocess

from memwarden_adapters import Record, SearchRequest

HOME = "ab" * 16
SECRET = "quillwort"


def record(text="Ana likes tea", partition=HOME):
    key = secrets.token_hex(16)
    return Record(partition=partition, key=key, memory_id=f"memory-{key}", text=text, body=json.dumps({"says": text}))


def request(query, *places, limit=10, partition=HOME):
    return SearchRequest(partitions=[partition], query=query, limit=limit, adopted_places=places)


def files_holding(folder, text):
    return subprocess.run(["grep", "-rlaF", "--", text, folder], capture_output=True, text=True).stdout.split()


async def all_foreign(adapter, limit):
    pages = [await adapter.foreign(None, limit)]
    while pages[-1].cursor:
        pages.append(await adapter.foreign(pages[-1].cursor, limit))
    return [each for page in pages for each in page.records], pages[0].total
