"""The luca program that the wheel carries."""

import os
import signal
import sys
from pathlib import Path


def path() -> str:
    """The program's path. LUCA_BINARY names another build to use in its place."""
    bundled = Path(__file__).parent / "bin" / ("luca.exe" if sys.platform == "win32" else "luca")
    return os.environ.get("LUCA_BINARY") or str(bundled)


def main() -> None:
    """Become the program, telling it to run Python agents in this environment."""
    os.environ["LUCA_PYTHON"] = os.environ.get("LUCA_PYTHON") or sys.executable
    command = [path(), *sys.argv[1:]]
    if sys.platform == "win32":
        import subprocess

        signal.signal(signal.SIGINT, lambda *_: None)  # the program gets Ctrl-C too, and decides when to stop
        sys.exit(subprocess.call(command))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
    os.execv(command[0], command)
