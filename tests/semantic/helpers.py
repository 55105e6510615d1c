import re

MINILM = "Xenova/all-MiniLM-L6-v2"


def indexed(gateway):
    return {memory_id for (memory_id,) in gateway.sql("SELECT memory_id FROM vectors")}


def owed(gateway):
    return float(re.search(r'work_owed\{kind="vectors"\} (\S+)', gateway.http.get("/metrics").text)[1])


def failures(agent, query):
    page = agent.call("search", query=query).data
    return [each["message"] for each in page.get("partial_failure", {}).get("failed_backends", [])]


def search_modes(gateway):
    return gateway.http.get("/mgp/capabilities").json()["manifest"]["capabilities"]["search_modes"]
