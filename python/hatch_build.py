"""Compiles luca into the wheel, and tags the wheel with the platform that it runs on.

GOOS and GOARCH choose the platform. With CGO_ENABLED=0, which Go assumes for a
cross build, a Linux wheel is static and installs on every distribution.
"""

from __future__ import annotations

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The oldest systems are those that Go 1.26 supports.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}

# A build with cgo needs this machine's C library, so it promises no more than that.
CGO_PLATFORMS = PLATFORMS | {"linux/amd64": "linux_x86_64", "linux/arm64": "linux_aarch64"}


def platform_tag(goos: str, goarch: str, cgo: bool) -> str:
    tag = (CGO_PLATFORMS if cgo else PLATFORMS).get(f"{goos}/{goarch}")
    if tag is None:
        raise ValueError(f"there is no wheel for {goos}/{goarch}: choose GOOS/GOARCH from {', '.join(PLATFORMS)}")
    return tag


class GoBuildHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise RuntimeError("building luca-world from source needs Go on the PATH: install it, or use a wheel")
        goos, goarch, cgo = self.go("env", "GOOS", "GOARCH", "CGO_ENABLED").split()
        build_data["tag"] = "py3-none-" + platform_tag(goos, goarch, cgo == "1")
        build_data["pure_python"] = False

        name = "luca.exe" if goos == "windows" else "luca"
        self.scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            program = Path(self.root, "python", "luca_world", "bin", name)
        else:
            program = Path(self.scratch.name, name)
            build_data["force_include"][str(program)] = f"luca_world/bin/{name}"
        self.go("build", "-ldflags=-s -w", "-o", str(program), "./cmd/luca")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()

    def go(self, *arguments: str) -> str:
        return subprocess.check_output(["go", *arguments], cwd=self.root, text=True)
