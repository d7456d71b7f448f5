"""Measurements on real pages. Each module is a command: python -m benchmarks.NAME SHARED"""
