"""Find, name and sort scanned documents by their logos, signatures and stamps."""

import os

import lazy_loader

# ONNX Runtime reports its use to Microsoft unless this is set before it loads, which is later.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# The public names stand in __init__.pyi. Each is imported on first use, so commands start fast.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
