"""Whether two marks are the same: shortlist, re-rank and decide. Naming and clustering use it."""
