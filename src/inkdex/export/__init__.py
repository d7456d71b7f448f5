"""Results as files: drawings, tables, ZIP files and folders."""
