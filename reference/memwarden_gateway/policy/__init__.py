"""The policy hook: facts in, an MGP access decision out."""

from .hook import AccessRequest, MemoryFacts, PolicyHook, Question, Role

__all__ = ["AccessRequest", "MemoryFacts", "PolicyHook", "Question", "Role"]
