"""The tools and resources of amp-memory 0.3."""
