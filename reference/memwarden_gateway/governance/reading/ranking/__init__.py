"""The ranking that the gateway does itself, from arrays that it keeps in memory. Nothing here is stored."""
