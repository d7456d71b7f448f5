"""Whole training pages with their marks boxed."""
