"""Runs a model's code inside the sandbox: a request and a reply to a line, in JSON.

Each piece of code runs in a fork of this process, so that it starts with NumPy
and SciPy loaded, and nothing but its files outlives it.
"""

from __future__ import annotations

import ast
import base64
import ctypes
import gc
import hashlib
import importlib
import json
import linecache
import os
import random
import resource
import select
import shutil
import signal
import struct
import sys
import time
import traceback
from pathlib import Path
from typing import Any

FOLDER = Path("/tmp")
READINGS = FOLDER / "readings.json"

DONE = 63  # the descriptor on which a child says that its code has ended

libc = ctypes.CDLL(None, use_errno=True)


def prctl(*arguments: Any) -> None:
    if libc.prctl(*(ctypes.c_ulong(value) for value in (*arguments, 0, 0, 0)[:5])) != 0:
        raise OSError(ctypes.get_errno(), "prctl failed")


# For each CPU: its audit number, its clone, and the system calls that would get round a limit on one process:
# fork, vfork, unshare, memfd_create, shmget, msgget and semget.
SYSTEM_CALLS = {
    "x86_64": (0xC000003E, 56, [57, 58, 272, 319, 29, 68, 64]),
    "aarch64": (0xC00000B7, 220, [97, 279, 194, 186, 190]),
}


def forbid_processes() -> None:
    """Install a seccomp filter under which a process can start threads, but no other process."""
    architecture, clone, forbidden = SYSTEM_CALLS[os.uname().machine]
    load, if_equal, if_at_least, if_any_bit, answer = 0x20, 0x15, 0x35, 0x45, 0x06
    allow, refuse, lack = (answer, 0, 0, 0x7FFF0000), (answer, 0, 0, 0x50001), (answer, 0, 0, 0x50026)
    clone3, x32, clone_thread = 435, 0x40000000, 0x10000
    steps = [(load, 0, 0, 4), (if_equal, 1, 0, architecture), refuse, (load, 0, 0, 0), (if_at_least, 0, 1, x32), refuse]
    for number in forbidden:
        steps += [(if_equal, 0, 1, number), refuse]
    steps += [(if_equal, 0, 1, clone3), lack]  # whose flags a filter cannot see: the C library then uses clone
    steps += [(if_equal, 0, 3, clone), (load, 0, 0, 16), (if_any_bit, 1, 0, clone_thread), refuse, allow]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(code)))
    prctl(38, 1)  # PR_SET_NO_NEW_PRIVS
    prctl(22, 2, ctypes.addressof(program))  # PR_SET_SECCOMP, with a filter


def confine(limits: dict[str, int], job: int, output: int, done: int) -> None:
    os.dup2(job, 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.dup2(done, DONE)
    os.closerange(3, DONE)
    resource.setrlimit(resource.RLIMIT_CPU, (limits["seconds"], limits["seconds"] + 1))
    for name, most in (("AS", limits["memory"]), ("FSIZE", limits["disk"]), ("NOFILE", 256), ("CORE", 0)):
        resource.setrlimit(getattr(resource, "RLIMIT_" + name), (most, most))
    forbid_processes()


def evaluate(code: str, seed: int) -> None:
    """Run code as a script, and show the value of its last line as a notebook does."""
    random.seed(seed)
    sys.modules["numpy"].random.seed(seed)
    sys.path.append(str(FOLDER))
    linecache.cache["<code>"] = (len(code), None, code.splitlines(keepends=True), "<code>")
    sys.modules["__main__"] = main = type(sys)("__main__")
    try:
        script = ast.parse(code, "<code>")
        last = script.body[-1] if script.body else None
        shown = [script.body.pop()] if isinstance(last, ast.Expr) else []
        exec(compile(script, "<code>", "exec", dont_inherit=True), vars(main))
        exec(compile(ast.Interactive(shown), "<code>", "single", dont_inherit=True), vars(main))
    except SystemExit as stop:
        if stop.code:
            print(stop.code)
    except BaseException as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != "<code>":
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
    # As at a script's end, files that were left open are written out.
    vars(main).clear()
    sys.stdout.flush()


class Child:
    """A confined fork that runs one piece of code. It is made before the code comes, and reaped after the reply."""

    def __init__(self, limits: dict[str, int]) -> None:
        self.limits = limits
        (job, self.job), (self.output, output), (self.done, done) = os.pipe(), os.pipe(), os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                confine(limits, job, output, done)
                with os.fdopen(0, "rb", closefd=False) as source:
                    evaluate(*json.load(source))
                os.write(DONE, b".")
            finally:
                os._exit(0)
        for descriptor in (job, output, done):
            os.close(descriptor)

    def run(self, code: str, seed: int) -> dict[str, Any]:
        with os.fdopen(self.job, "wb") as job:
            job.write(json.dumps([code, seed]).encode())
        output = bytearray()
        ending = self.watch(output)
        if len(output) > self.limits["output"]:
            ending = {"limit": "output"}
        if self.pid:
            os.kill(self.pid, signal.SIGKILL)  # with any threads that the code left
        return {"output": base64.b64encode(output[: self.limits["output"]]).decode(), **ending}

    def watch(self, output: bytearray) -> dict[str, Any]:
        """Gather output until the code ends or reaches a limit."""
        deadline = time.monotonic() + self.limits["wall_seconds"]
        watched = [0, self.output, self.done]
        while len(output) <= self.limits["output"]:
            if time.monotonic() > deadline:
                return {"limit": "time"}
            ready = select.select(watched, [], [], 0.1 if self.done in watched else 0.005)[0]
            if 0 in ready:
                os.kill(self.pid, signal.SIGKILL)
                sys.exit()  # LUCA has gone
            if self.output in ready:
                chunk = os.read(self.output, 1 << 16)
                output += chunk
                if not chunk:
                    watched.remove(self.output)
            elif self.done in ready:
                if os.read(self.done, 1):
                    if select.select([self.output], [], [], 0)[0]:  # written since the look above
                        output += os.read(self.output, 1 << 16)
                    break
                watched.remove(self.done)
            elif self.done not in watched:
                ended, status, used = os.wait4(self.pid, os.WNOHANG)
                if ended:
                    self.pid, killed_by = 0, os.WTERMSIG(status) if os.WIFSIGNALED(status) else 0
                    spent = killed_by == signal.SIGXCPU or used.ru_utime + used.ru_stime >= self.limits["seconds"]
                    return {"limit": "time"} if spent else {"signal": killed_by}
        return {}

    def replace(self) -> Child:
        os.close(self.output)
        os.close(self.done)
        successor = Child(self.limits)
        if self.pid:
            os.waitpid(self.pid, 0)
        return successor


def scan(limits: dict[str, int]) -> dict[str, bytes] | None:
    """Read every file, and each folder as a name that ends in a slash. None says that there is too much."""
    found: dict[str, bytes] = {}
    room, folders = limits["disk"], [FOLDER]
    for folder in folders:
        for path in folder.iterdir():
            name = str(path.relative_to(FOLDER))
            if len(found) >= limits["files"] or len(name.encode()) > 1000:
                return None
            if path.is_symlink() or not (path.is_dir() or path.is_file()):
                path.unlink()  # which a resumed episode would not have either
            elif path.is_dir():
                found[name + "/"] = b""
                folders.append(path)
            else:
                room -= path.stat().st_size
                if room < 0:
                    return None
                found[name] = path.read_bytes()
    return found


def changes(known: dict[str, bytes], limits: dict[str, int]) -> dict[str, str | None] | None:
    """List the files that differ from their known digests, with None for each that is gone."""
    try:
        if READINGS.is_dir():
            shutil.rmtree(READINGS)
        READINGS.unlink(missing_ok=True)
        found = scan(limits)
    except (OSError, UnicodeError):
        return None
    if found is None:
        return None
    changed: dict[str, str | None] = dict.fromkeys(known.keys() - found.keys())
    for name in changed:
        del known[name]
    for name, content in found.items():
        digest = hashlib.sha256(content).digest()
        if known.get(name) != digest:
            known[name], changed[name] = digest, base64.b64encode(content).decode()
    return changed


def check_isolation(unseen: list[str]) -> None:
    for path in map(Path, unseen):
        if os.access(path, os.R_OK) and path.is_file():
            sys.exit(f"it can see {path}")
    routes = Path("/proc/net/route")
    if routes.exists() and len(routes.read_text().splitlines()) > 1:
        sys.exit("it has a network")
    if any(FOLDER.iterdir()):
        sys.exit(f"it needs an empty {FOLDER} of its own")


def serve(setup: dict[str, Any]) -> None:
    check_isolation(setup["unseen"])
    os.environ.clear()
    os.environ.update(HOME=str(FOLDER), OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    for module in setup["modules"]:
        importlib.import_module(module)
    prctl(4, 0)  # PR_SET_DUMPABLE, so that the code cannot trace this process
    os.chdir(FOLDER)
    gc.freeze()  # or each fork's collector would touch, and so copy, every page
    limits = setup["limits"]
    child = Child(limits)
    if child.run("print(end='ready')", 0)["output"] != base64.b64encode(b"ready").decode():
        sys.exit("code cannot be run in it under a seccomp filter and limits")
    for name, content in sorted((setup["files"] or {}).items()):
        if name.endswith("/"):
            Path(name).mkdir()
        else:
            Path(name).write_bytes(base64.b64decode(content))
    known: dict[str, bytes] = {}
    changes(known, limits)
    print("{}", flush=True)
    readings: list[str] = []
    while True:
        child = child.replace()
        line = sys.stdin.readline()
        if not line:
            return
        request = json.loads(line)
        readings += map(json.dumps, request["readings"])
        READINGS.write_text("[" + ",\n".join(readings) + "]")
        reply = child.run(request["code"], request["seed"])
        print(json.dumps({**reply, "files": changes(known, limits)}), flush=True)


signal.signal(signal.SIGINT, signal.SIG_DFL)  # which the first process of a sandbox then never gets
serve(json.loads(sys.stdin.readline()))
