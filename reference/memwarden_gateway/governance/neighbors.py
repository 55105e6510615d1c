"""The neighbors operation: the memories one or two hops from a memory or an entity."""

from memwarden import UnsupportedCapabilityError
from memwarden.protocol._graph import NeighborsPage, NeighborsPayload

from .operation import Operation


async def neighbors(op: Operation, payload: NeighborsPayload) -> NeighborsPage:
    message = f"The {op.services.router.serving} adapter keeps no graph. Start the gateway with --adapter graph."
    raise UnsupportedCapabilityError(message, {"reason": "no_graph"})
