"""Mem0, in this process or hosted."""

from .adapter import Mem0Adapter

__all__ = ["Mem0Adapter"]
