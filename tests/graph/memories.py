"""Shorthand for memories with edges, and for reading replies by id."""


def relationship(agent, memory_id, subject, relation, target, /, **fields):
    content = {"subject_entity": subject, "relation": relation, "object_entity": target}
    statement = f"{subject} {relation} {target}"
    return agent.memory(statement, memory_id=memory_id, type="relationship", content=content, **fields)


def fact(agent, memory_id, statement, to=None, **fields):
    link = {"graph:target_memory_id": to, "graph:relation": "explains", "graph:edge_type": "note"}
    return agent.memory(statement, memory_id=memory_id, **({"extensions": link} if to else {}), **fields)


def modes(agent, query, **payload):
    return [(result["memory"]["memory_id"], result["retrieval_mode"]) for result in agent.results(query, **payload)]


def ids(agent, query, **payload):
    return [memory_id for memory_id, _ in modes(agent, query, **payload)]


def walk(agent, **payload):
    return agent.call("ext/graph/neighbors", **payload)


def near(agent, **payload):
    return {item["memory"]["memory_id"]: item["depth"] for item in walk(agent, **payload).data["neighbors"]}
