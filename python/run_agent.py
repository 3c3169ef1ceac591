"""Plays episodes for `luca run --agent FILE.py:FUNCTION`. The luca program embeds this file.

    run_agent.py check FILE FUNCTION REPORT       load the function, and write to REPORT what it imported
    run_agent.py play FILE FUNCTION               load it, and call it on LUCA_EPISODE_URL
    run_agent.py serve FILE FUNCTION [LIBRARY…]   import the libraries, and fork a play whenever luca asks

A play asks for its episode only once it has loaded. From then on it is scored, whatever befalls it.
"""

import atexit
import gc
import io
import json
import os
import socket
import sys
import threading
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from importlib import import_module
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


def libraries(before: set[str], folder: Path) -> list[str]:
    """The modules loaded since `before` that a fork inherits unharmed: NumPy's and the standard library's.

    Others may hold threads, connections or random states from their import.
    """
    known = {"numpy", *getattr(sys, "stdlib_module_names", ())} - {"multiprocessing", "tkinter", "turtle"}
    names = [name for name in sys.modules if name not in before and name.partition(".")[0] in known]
    shadowed = any((folder / name).exists() or (folder / f"{name}.py").exists() for name in names)
    return [] if shadowed else names


def survey(file: Path, name: str, report: str) -> None:
    modules, environment, path = set(sys.modules), dict(os.environ), list(sys.path)
    check(load(file, name), name)
    # A file may set a variable or a path for the sake of a library that it then imports.
    plain = os.environ == environment and sys.path[1:] == path
    found = {"neighbours": neighbours(file.parent), "libraries": libraries(modules, file.parent) if plain else []}
    Path(report).write_text(json.dumps(found))


def serve(preloaded: Iterable[str]) -> None:
    """Fork for each request on descriptor 3, and return in the child.

    A request is an episode's variables, with a pipe for its output. The replies are the child's id, then its status.
    """
    socket.getaddrinfo("127.0.0.1", 0)  # which loads a codec and the system's resolver
    for library in preloaded:
        with suppress(ImportError):  # the child will meet it again, if it matters
            import_module(library)
    with socket.socket(fileno=3) as luca:
        gc.freeze()  # or each child's collector would copy every page
        while True:
            request, pipes, _, _ = socket.recv_fds(luca, 65536, 1)
            if not request:
                sys.exit()
            child = os.fork()
            if child == 0:
                os.setpgid(0, 0)
                luca.send(b"%d" % os.getpid())
                break
            os.close(pipes[0])
            luca.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os.dup2(pipes[0], 1)
    os.dup2(pipes[0], 2)
    os.close(pipes[0])
    os.environ.update(json.loads(request))
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()  # as the standard library's random does for itself


def exit_quickly() -> None:
    """Skip tearing down the interpreter, which takes as long as a simple agent's play, if nothing depends on that."""
    if threading.active_count() > 1:
        return
    atexit._run_exitfuncs()
    made = gc.get_objects()  # since the fork
    finalized = [each for each in made if hasattr(type(each), "__del__") and type(each) is not socket.socket]
    if all(isinstance(each, io.IOBase) and each.closed for each in finalized):
        for stream in (sys.__stdout__, sys.__stderr__):
            if stream is not None and not stream.closed:
                stream.flush()
        os._exit(0)


def main(mode: str, file: str, name: str, *rest: str) -> None:
    if mode == "check":
        survey(Path(file), name, *rest)
        return
    if mode == "serve":
        serve(rest)
    result = load(Path(file), name)(attach())
    if isinstance(result, Coroutine):
        import asyncio

        asyncio.run(result)
    if mode == "serve":
        exit_quickly()


def show_error(kind: type[BaseException], error: BaseException, frames: "TracebackType | None") -> None:
    """Print a traceback that begins in the agent's own code."""
    while frames is not None and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    sys.__excepthook__(kind, error.with_traceback(frames), frames)


if __name__ == "__main__":
    sys.excepthook = show_error
    main(*sys.argv[1:])
