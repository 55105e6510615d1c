"""Turns text into vectors. Nothing here knows of memories, tenants or policy."""

from memwarden_adapters.embedder import Embedder, EmbeddingFailed, ModelIdentity, ModelUnavailable, Vectors

__all__ = ["Embedder", "EmbeddingFailed", "ModelIdentity", "ModelUnavailable", "Vectors"]
