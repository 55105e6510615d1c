"""The wire contract: the schemas generated from the models, and the checks that a request must pass."""
