"""The HTTP binding. It translates, and holds no rule about memories."""
