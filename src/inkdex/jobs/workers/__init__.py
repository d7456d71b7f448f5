"""Runs tasks in other processes, and outlives a task that crashes or hangs."""
