"""Worker pools, batches of files, and watching folders."""
