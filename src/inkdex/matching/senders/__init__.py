"""Tells who sent a document, from its logos and from what its letterhead and footer print."""
