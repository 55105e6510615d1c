"""A LangGraph graph that remembers across threads. Needs the extra `langgraph`, and a gateway at MGP_URL."""

import os
from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_store
from langgraph.graph import START, StateGraph

from memwarden import MGPClient
from memwarden.langgraph import MemwardenStore

URL = os.environ.get("MGP_URL", "http://127.0.0.1:8080")


class Turn(TypedDict):
    user: str
    text: str


def reply(state: Turn) -> dict[str, str]:
    store, namespace = get_store(), ("memories", state["user"])
    if state["text"].endswith("?"):
        found = store.search(namespace, query=state["text"])
        return {"text": found[0].value["text"] if found else "I don't know"}
    store.put(namespace, "drink", {"text": state["text"]})
    return {"text": "Noted"}


with MGPClient(URL) as client:
    # Label 1 of each namespace, counting from 0, says whose memory it is.
    store = MemwardenStore(client, agent="assistant", tenant="example-langgraph", subject=1)
    graph = StateGraph(Turn).add_node(reply).add_edge(START, "reply").compile(InMemorySaver(), store=store)

    for thread, (user, text) in enumerate([("ana", "I drink green tea"), ("ana", "Which tea?"), ("bo", "Which tea?")]):
        answer = graph.invoke(Turn(user=user, text=text), {"configurable": {"thread_id": str(thread)}})
        print(f"Thread {thread}, {user}: {text} -> {answer['text']}")
