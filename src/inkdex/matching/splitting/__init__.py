"""Finds where one document ends and the next begins in a stack of pages."""
