"""Files paperless-ngx's documents by their marks, through its REST API."""

from inkdex.paperless.client import Paperless

__all__ = ["Paperless"]
