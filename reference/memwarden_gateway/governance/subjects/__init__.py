"""All that is held on a person: access, erasure and legal holds."""
