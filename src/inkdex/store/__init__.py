"""The SQLite catalogue and the vector index. Nothing here knows of images."""
