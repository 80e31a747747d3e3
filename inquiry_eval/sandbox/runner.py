"""The program that runs inside the sandbox. It reads a job as JSON, and prints the text for the learner.

It is sent as text, so it imports nothing of this package. The code runs in a child process under limits,
and this process watches it. The limits are therefore the same under every provider.
"""

import ast
import ctypes
import errno
import json
import linecache
import os
import resource
import select
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from typing import Any, NoReturn

Limits = dict[str, int]

MEGABYTE = 2**20
SOURCE = "<code>"
MOST_OPEN_FILES = 256
SECONDS_TO_TIDY = 15
PROCESS_EVENTS = {"os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen"}

# For each machine: its column in the tables below, and the kernel's name for it.
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
CLONE = (56, 220)
# These would give a process, a connection, the user's keyring, or memory and disk that no limit counts.
FORBIDDEN_CALLS = {
    "fork": (57, None),
    "vfork": (58, None),
    "socket": (41, 198),
    "io_uring_setup": (425, 425),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "unshare": (272, 97),
    "pidfd_send_signal": (424, 424),
}
# These act on the process that their first argument names. The code may name only itself, not its watcher.
CALLS_ON_A_PROCESS = {
    "kill": (62, 129),
    "tkill": (200, 130),
    "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "prlimit64": (302, 261),
}
CLONE3, FIRST_X32_CALL, CLONE_THREAD = 435, 0x40000000, 0x10000
PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 4, 22, 38, 2


def main() -> None:
    job = json.load(sys.stdin)
    # The code must not be able to interrupt this process, or to reach its output through /proc.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    prctl(PR_SET_DUMPABLE, 0)
    folder = None
    with suppress(OSError):  # in a sandbox that lasts, the code of an earlier call may have filled the disk
        folder = tempfile.mkdtemp()
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        os.close(reading)
        run_child(job, folder or "/tmp", writing)
    os.close(writing)
    output, ending = watch(child, reading, job["limits"])
    if folder:
        remove(folder)
    text = shortened(output.decode(errors="replace").rstrip(), job["limits"]["characters"])
    text = "\n".join(part for part in (text, ending) if part) or "The code ran, and printed nothing."
    sys.stdout.buffer.write(text.encode())


def remove(folder: str) -> None:
    """Removes the code's folder, if it can. Python's own rmtree fails on deeply nested folders.

    Under bubblewrap these programs are missing, and the whole disk goes when the call ends.
    """
    for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
        with suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run([*command, folder], stderr=subprocess.DEVNULL, timeout=SECONDS_TO_TIDY)


def watch(child: int, pipe: int, limits: Limits) -> tuple[bytes, str]:
    """Waits for the child. Returns what it printed and, if it did not end well, why not."""
    deadline = time.monotonic() + limits["seconds"]
    output, pipe_is_open = bytearray(), True
    while True:
        if not pipe_is_open:
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                return bytes(output), ending_of(status, limits)
            time.sleep(0.005)
        elif select.select([pipe], [], [], 0.02)[0]:
            chunk = os.read(pipe, 65536)
            output += chunk
            pipe_is_open = bool(chunk)

        if time.monotonic() > deadline:
            reason = f"it hit the time limit of {limits['seconds']} seconds"
        elif len(output) > MEGABYTE:
            reason = "it printed far past the output limit"
        elif len(os.listdir(f"/proc/{child}/task")) > limits["threads"]:
            reason = f"it hit the limit of {limits['threads']} threads"
        else:
            continue
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        return bytes(output), f"The code was stopped: {reason}."


def ending_of(status: int, limits: Limits) -> str:
    """What to tell the learner of the child's exit status, which is nothing if all went well."""
    code = os.waitstatus_to_exitcode(status)
    if code == -signal.SIGXCPU:
        return f"The code was stopped: it hit the time limit of {limits['cpu_seconds']} seconds of computing."
    if code < 0:
        return (
            f"The code was stopped ({signal.strsignal(-code)}). It may have hit the limit on time or memory."
        )
    return f"The code exited with status {code}." if code else ""


def shortened(text: str, most: int) -> str:
    """Cuts the middle out of a long text. The end stays, since an error or a result comes last."""
    if len(text) <= most:
        return text
    half = most // 2
    return f"{text[:half]}\n[Cut here: the output limit is {most} characters.]\n{text[-half:]}"


def run_child(job: dict[str, Any], folder: str, pipe: int) -> NoReturn:
    """Runs the code in the folder, with all its output going to the pipe, and exits."""
    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(pipe, 1)
        os.dup2(pipe, 2)
        # Whole lines leave at once, so that they are not lost if the code is stopped.
        sys.stdout = sys.stderr = open(1, "w", buffering=1, encoding="utf-8", errors="replace")  # noqa: SIM115
        os.chdir(folder)
        tempfile.tempdir = folder
        sys.path.insert(0, "")  # so the code can import a module that it writes
        confine(job["limits"])
        run(job["code"], job["data"])
    except SystemExit as stop:
        if stop.code:
            print(f"The code exited with: {stop.code}")
    except BaseException as error:
        report(error, job["limits"])
    finally:
        try:
            sys.stdout.flush()
        finally:
            os._exit(0)


def confine(limits: Limits) -> None:
    """Puts this process under the limits, for good."""
    os.setsid()  # so a signal to its process group misses the watcher
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    for kind, most in (
        (resource.RLIMIT_AS, limits["memory_mb"] * MEGABYTE),
        (resource.RLIMIT_FSIZE, limits["disk_mb"] * MEGABYTE),
        (resource.RLIMIT_NOFILE, MOST_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        resource.setrlimit(kind, (most, most))
    # The first of the two sends a signal that says why. The second kills code that ignores it.
    resource.setrlimit(resource.RLIMIT_CPU, (limits["cpu_seconds"], limits["cpu_seconds"] + 1))
    prctl(PR_SET_DUMPABLE, 1)
    forbid_system_calls()
    sys.addaudithook(explain_refusal)


def forbid_system_calls() -> None:
    """Installs a seccomp filter. Unlike RLIMIT_NPROC, it holds for root too."""
    machine = os.uname().machine
    if machine not in MACHINES:
        raise OSError(f"The sandbox runs on {' and '.join(MACHINES)}, not on {machine}.")
    column, architecture = MACHINES[machine]

    # An instruction is an operation, how many to skip if true, how many if false, and a value.
    load, if_equal, if_at_least, if_any_bit, give = 0x20, 0x15, 0x35, 0x45, 0x06
    load_call, load_architecture, load_argument = (load, 0, 0, 0), (load, 0, 0, 4), (load, 0, 0, 16)
    allow = (give, 0, 0, 0x7FFF0000)
    refuse = (give, 0, 0, 0x50000 | errno.EPERM)
    unknown = (give, 0, 0, 0x50000 | errno.ENOSYS)

    program = [load_architecture, (if_equal, 1, 0, architecture), unknown]
    program += [load_call, (if_at_least, 0, 1, FIRST_X32_CALL), unknown]
    # A filter cannot see the flags of clone3. Told that there is none, the C library uses clone.
    program += [(if_equal, 0, 1, CLONE3), unknown]
    for numbers in FORBIDDEN_CALLS.values():
        if (number := numbers[column]) is not None:
            program += [(if_equal, 0, 1, number), refuse]
    only_itself = [load_argument, (if_equal, 2, 0, 0), (if_equal, 1, 0, os.getpid()), refuse, allow]
    for pair in CALLS_ON_A_PROCESS.values():
        program += [(if_equal, 0, len(only_itself), pair[column]), *only_itself]
    program += [(if_equal, 1, 0, CLONE[column]), allow]
    program += [load_argument, (if_any_bit, 0, 1, CLONE_THREAD), allow, refuse]

    instructions = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *one) for one in program))
    header = ctypes.create_string_buffer(struct.pack("HP", len(program), ctypes.addressof(instructions)))
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(header))


def prctl(option: int, first: int, second: int = 0) -> None:
    arguments = [ctypes.c_ulong(value) for value in (first, second, 0, 0)]
    if ctypes.CDLL(None, use_errno=True).prctl(option, *arguments) != 0:
        raise OSError(ctypes.get_errno(), f"The sandbox cannot set its limits: prctl({option}) failed")


def explain_refusal(event: str, arguments: tuple[Any, ...]) -> None:
    """Gives a clear message for a new process or a connection. The filter is what enforces the ban."""
    if event in PROCESS_EVENTS:
        raise PermissionError("The limit is one process: the code cannot start another.")
    if event == "socket.getaddrinfo" or (event == "socket.__new__" and arguments[1] != socket.AF_UNIX):
        raise PermissionError("The code has no network.")


def run(code: str, data: dict[str, list[float | str]]) -> None:
    """Runs the code as a notebook would: the value of a last bare expression is printed."""
    import numpy

    linecache.cache[SOURCE] = (len(code), None, code.splitlines(keepends=True), SOURCE)
    names = {
        "__name__": "__main__",
        "data": {name: numpy.array(column) for name, column in data.items()},
    }
    module = ast.parse(code, SOURCE)
    last = module.body[-1] if module.body else None
    if not isinstance(last, ast.Expr):
        exec(compile(module, SOURCE, "exec"), names)
        return
    module.body.pop()
    exec(compile(module, SOURCE, "exec"), names)
    value = eval(compile(ast.Expression(last.value), SOURCE, "eval"), names)
    if value is not None:
        print(repr(value))


def report(error: BaseException, limits: Limits) -> None:
    """Prints the error with the learner's own lines only. A library's would show the user's paths."""
    lines = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == SOURCE]
    if lines:
        print("Traceback (most recent call last):")
    print("".join(traceback.format_list(lines) + traceback.format_exception_only(error)), end="")
    if isinstance(error, MemoryError):
        print(f"The code hit the memory limit of {limits['memory_mb']} MB.")
    elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG):
        print(f"The code hit the disk limit of {limits['disk_mb']} MB.")
    elif isinstance(error, RuntimeError) and "can't start new thread" in str(error):
        print("The code hit the limit on threads.")


if __name__ == "__main__":
    main()
