"""The client's operations under `/mgp/ext/`, one module for each topic."""
