"""The policy hook: facts in, an MGP access decision out."""

from .cedar import CedarPolicy
from .hook import AccessRequest, MemoryFacts, PolicyHook, Question, Role

__all__ = ["AccessRequest", "CedarPolicy", "MemoryFacts", "PolicyHook", "Question", "Role"]
