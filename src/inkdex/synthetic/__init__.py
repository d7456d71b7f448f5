"""Generated marks and letters, for the demo, the tests and training."""
