"""Search by meaning: which texts are embedded, when, and how their vectors are compared."""
