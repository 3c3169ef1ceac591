"""Prints, in JSON, the parts of this Python that a sandbox needs, and those that it must hide."""

import sys

if "" in sys.path:
    sys.path.remove("")  # a file in the working folder is not a module of ours

import importlib.util
import json
import os
import sysconfig
from pathlib import Path

packages = []
for name in ("numpy", "scipy"):
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        sys.exit(f"{sys.executable} lacks {name}")
    folder = Path(spec.origin).parent
    packages += [folder, folder.with_name(name + ".libs")]

standard = Path(os.__file__).parent
libraries = [
    standard,
    Path(sys.base_prefix, "lib"),
    Path(sysconfig.get_path("platstdlib", vars={"platbase": sys.base_exec_prefix})),
]
print(
    json.dumps(
        {
            "python": str(Path(getattr(sys, "_base_executable", sys.executable)).resolve()),
            "libraries": [str(path) for path in libraries if path.exists()],
            "packages": [str(path) for path in packages if path.exists()],
        }
    )
)
