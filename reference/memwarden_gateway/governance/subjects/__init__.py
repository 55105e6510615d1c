"""All that is held on a person: access and erasure."""
