"""The work behind `export`, `import` and `migrate`. It reaches a store only through a gateway's routes."""
