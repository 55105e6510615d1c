"""The local HTTP face of the SDK's bridge."""
