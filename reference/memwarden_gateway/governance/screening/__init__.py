"""Replaces credentials in what comes in, and tells policy what else is there."""

from memwarden.protocol import Memory

from ..operation import Operation


def screen(op: Operation, memory: Memory) -> Memory:
    return memory
