"""JAX and CuPy, which are imported when an idiom first uses them. PyTorch makes the data, so it is needed."""

import functools
import importlib
import os
from types import ModuleType


@functools.cache
def jax() -> ModuleType:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    module = importlib.import_module("jax")
    module.config.update("jax_enable_x64", True)
    return module


@functools.cache
def cupy() -> ModuleType:
    return importlib.import_module("cupy")
