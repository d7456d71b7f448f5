"""Rebuilds the models of the `learned` method."""
