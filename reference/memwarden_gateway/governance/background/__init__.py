"""The work that no request asks for."""
