"""Plays one episode for `luca run --agent FILE.py:FUNCTION`. The luca program embeds this file.

    run_agent.py check FILE FUNCTION REPORT   load the function, and write to REPORT the files that it came from
    run_agent.py play FILE FUNCTION REPORT    load it, create REPORT, and call it on LUCA_EPISODE_URL

A play that leaves no REPORT failed to load or lost its connection, so luca does not score it.
"""

import json
import sys
from collections.abc import Callable, Coroutine
from pathlib import Path
from types import ModuleType, TracebackType

if sys.version_info < (3, 9):  # noqa: UP036 - a plain luca program takes whichever python3 it finds
    sys.exit(f"agents need Python 3.9 or later, not {sys.version.split()[0]}: name another with LUCA_PYTHON")

from luca_world.sessions import attach


def load(file: Path, name: str) -> Callable[[object], object]:
    sys.argv = [str(file)]
    sys.path.insert(0, str(file.parent))
    module = ModuleType("luca_agent" if file.stem in sys.modules else file.stem)
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    # Compiled afresh, since cached bytecode can miss a quick edit.
    exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))

    function: object = getattr(module, name, None)
    if not callable(function):
        own = [k for k, v in vars(module).items() if callable(v) and getattr(v, "__module__", "") == module.__name__]
        sys.exit(f"{file.name} has no function {name}; it defines {', '.join(own) or 'none'}")
    return function


def check(function: Callable[[object], object], name: str) -> None:
    import inspect

    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        sys.exit(f"{name} is a generator, so calling it would play nothing: remove its yield")
    try:
        inspect.signature(function).bind(None)
    except TypeError as error:
        sys.exit(f"{name} must take the session as its one argument: {error}")


def neighbours(folder: Path) -> list[str]:
    """The files of the loaded modules that were found in the agent's own folder."""
    files = set()
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and Path(file).is_relative_to(folder) and Path(file).is_file():
            top = Path(file).relative_to(folder).parts[0]
            if top.partition(".")[0] == name.partition(".")[0]:  # so not in a virtual environment kept there
                files.add(file)
    return sorted(files)


def main(mode: str, file: str, name: str, report: str) -> None:
    function = load(Path(file), name)
    if mode == "check":
        check(function, name)
        Path(report).write_text(json.dumps(neighbours(Path(file).parent)))
        return
    session = attach()
    Path(report).touch()
    try:
        result = function(session)
        if isinstance(result, Coroutine):
            import asyncio

            asyncio.run(result)
    finally:
        if session._fault is not None:
            Path(report).unlink()


def show_error(kind: type[BaseException], error: BaseException, frames: "TracebackType | None") -> None:
    """Print a traceback that begins in the agent's own code."""
    while frames is not None and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    sys.__excepthook__(kind, error.with_traceback(frames), frames)


if __name__ == "__main__":
    sys.excepthook = show_error
    main(*sys.argv[1:])
