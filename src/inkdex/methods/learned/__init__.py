"""The default method: a detector proposes marks, and an embedder describes them."""
