"""Real code under real bubblewrap, against files and servers that each test sets up."""

import json
import math
import shutil
import socket
import subprocess
import venv
from dataclasses import replace
from pathlib import Path

import numpy
import pytest

import inquiry_eval
from inquiry_eval import InquiryError
from inquiry_eval.sandbox import job
from inquiry_eval.sandbox.bubblewrap import bwrap_command, run_here

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")

FINDS_THE_PACKAGE = """
import os
found = []
for folder, folders, _ in os.walk("/"):
    found += [name for name in folders if name.startswith(("inquiry_eval", "inspect_ai"))]
    folders[:] = [name for name in folders if name not in ("proc", "numpy", "scipy", "sympy", "test")]
found
"""


@pytest.fixture
def limit(monkeypatch):
    return lambda **small: monkeypatch.setattr(job, "LIMITS", replace(job.LIMITS, **small))


def run(code):
    return run_here(code, {})


@pytest.mark.slow
def test_the_libraries_work_on_the_data():
    code = """
    import numpy as np, sympy
    from scipy.optimize import curve_fit
    known = ~np.isnan(data["D"])
    (k,), _ = curve_fit(lambda a, k: k * a, data["A"][known], data["D"][known] + [0, 1e-9, 0])
    print("k ≈", round(k))
    sympy.factor(sympy.Symbol("A") ** 2 - 1)
    """
    assert run_here(code, {"A": [0, 1, 2, 3], "D": [math.nan, 3, 6, 9]}) == "k ≈ 3\n(A - 1)*(A + 1)"


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("x = 1", "The code ran, and printed nothing."),
        ("print(1, end='')\nraise SystemExit", "1"),
        ("import os\nos._exit(3)", "The code exited with status 3."),
        ("1/0", 'Traceback (most recent call last):\n  File "<code>", line 1, in <module>\n    1/0\n'),
        ("x = (", '  File "<code>", line 1\n    x = (\n'),
    ],
)
def test_what_the_learner_is_told(code, text):
    assert run(code).startswith(text)


def test_nothing_lasts_from_one_call_to_the_next():
    assert run("open('/tmp/kept', 'w').write('abc')") == "3"
    assert run("import os\nos.path.exists('/tmp/kept')") == "False"


NESTS_FOLDERS = "import os\nfor _ in range(1500):\n    os.mkdir('a')\n    os.chdir('a')\n"


def test_deeply_nested_folders_are_no_error():
    assert run(NESTS_FOLDERS + "print('made')") == "made"


def in_one_lasting_sandbox(*codes):
    """What the learner is told of each call when, as under Docker, /tmp is the working folder and lasts."""
    driver = (
        "import json, subprocess, sys\n"
        "command, jobs = json.load(sys.stdin)\n"
        "runs = [subprocess.run(command, input=job, capture_output=True, text=True) for job in jobs]\n"
        "print(json.dumps([(one.returncode, one.stdout, one.stderr) for one in runs]))"
    )
    programs = {f"/sandbox/{name}": shutil.which(name) for name in ("rm", "chmod")}
    result = subprocess.run(
        bwrap_command(["python3", "-c", driver], files=programs, cwd="/tmp"),
        input=json.dumps([job.command(), [job.job(code, {}, job.LIMITS) for code in codes]]),
        capture_output=True,
        text=True,
    )
    return [job.text_for_learner(*one) for one in json.loads(result.stdout)]


def test_the_codes_folder_is_removed_whatever_it_holds():
    locks = "os.mkdir('locked')\nopen('locked/file', 'w').close()\nos.chmod('locked', 0)"
    lists = "import os\nlen([name for name in os.listdir('/tmp') if name.startswith('tmp')])"
    assert in_one_lasting_sandbox(NESTS_FOLDERS + locks, lists)[1] == "1"


@pytest.mark.parametrize(
    "code",
    [
        "open('/tmp/json.py', 'w').write('raise SystemExit(1)')",
        "open('/tmp/large', 'wb').write(bytes(2**21))",
        "import os\nfolder = os.getcwd()\nos.rmdir(folder)\nos.symlink('/nowhere', folder)",
        "import os\nos.kill(os.getppid(), 9)",
        "import os\nos.kill(0, 15)",
    ],
    ids=[
        "a module",
        "a full disk",
        "a link for its folder",
        "a signal to the runner",
        "a signal to its group",
    ],
)
def test_nothing_that_the_code_does_breaks_this_call_or_the_next(limit, code):
    limit(disk_mb=1)
    assert in_one_lasting_sandbox(code, "1 + 1")[1] == "2"


def test_files_and_keys_are_out_of_reach(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("KEY=hunter2")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SOME_API_KEY", "hunter2")
    paths = [str(tmp_path / ".env"), ".env", inquiry_eval.__file__, __file__]
    code = f"""
    import glob, os
    print([path for path in {paths!r} if os.path.exists(path)])
    print(len(glob.glob("/proc/[0-9]*")), "hunter2" in str(os.environ) + open("/proc/self/environ").read())
    """
    assert run(code) == "[]\n2 False"


def test_only_the_temporary_folder_can_be_written():
    folders = ["/", "/dev", "/dev/shm", str(Path(numpy.__file__).resolve().parent), "/usr/lib", "/tmp"]
    code = f"""
    import os
    mounted = [line.split()[1] for line in open("/proc/mounts") if " tmpfs " in line]
    {{path for path in {folders!r} + mounted if os.path.isdir(path) and os.access(path, os.W_OK)}}
    """
    assert run(code) == "{'/tmp'}"


@pytest.mark.slow
def test_the_package_is_hidden_when_it_is_installed_beside_the_libraries(tmp_path):
    venv.create(tmp_path / "env", symlinks=False)
    (packages,) = (tmp_path / "env").glob("lib/python*/site-packages")
    shutil.copytree(Path(inquiry_eval.__file__).parent, packages / "inquiry_eval")
    (packages / "mpmath").mkdir()
    (packages / "mpmath" / "__init__.py").write_text("stand_in = True")
    (packages / "others.pth").write_text(str(Path(numpy.__file__).parent.parent))
    code = f"import mpmath\nprint(mpmath.stand_in)\n{FINDS_THE_PACKAGE}"
    # The package's own __init__ is skipped, since it needs the real mpmath.
    (packages / "inquiry_eval" / "__init__.py").write_text("")
    script = f"from inquiry_eval.sandbox.bubblewrap import run_here\nprint(run_here({code!r}, {{}}))"
    result = subprocess.run([tmp_path / "env/bin/python", "-c", script], cwd=tmp_path, capture_output=True)
    assert result.stdout == b"True\n[]\n", result.stderr


def test_a_server_on_this_machine_cannot_be_reached():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        code = f"import socket\nsocket.create_connection({server.getsockname()!r}, 5)"
        assert run(code).endswith("The code has no network.")
        # Without the runner's filter, bubblewrap alone holds too.
        alone = subprocess.run(bwrap_command(["python3", "-c", code]), capture_output=True, text=True)
        assert "ConnectionRefusedError" in alone.stderr
        with pytest.raises(BlockingIOError):
            server.accept()


def test_the_kernel_refuses_a_process_or_a_socket_even_to_root():
    assert run("import subprocess\nsubprocess.run(['python3', '-V'])").endswith("cannot start another.")
    code = "import ctypes\nc = ctypes.CDLL(None)\nc.fork(), c.socket(2, 1, 0), c.memfd_create(b'x', 0)"
    assert run(code) == "(-1, -1, -1)"


THREADS = (
    "import threading, time\nfor _ in range({}): threading.Thread(target=time.sleep, args=[9]).start()\n"
)


@pytest.mark.parametrize(
    ("small", "code", "message"),
    [
        ({"cpu_seconds": 2}, "for _ in range(10**9): pass", "time limit of 2 seconds of computing."),
        pytest.param(
            {"seconds": 5}, "import time\ntime.sleep(30)", "time limit of 5 seconds.", marks=pytest.mark.slow
        ),
        ({"memory_mb": 400}, "bytes(500 * 2**20)", "memory limit of 400 MB."),
        ({"disk_mb": 1}, "open('a', 'wb').write(bytes(2**21))", "disk limit of 1 MB."),
        ({"disk_mb": 1}, "for n in 'abcd': open(n, 'wb').write(bytes(2**19))", "disk limit of 1 MB."),
        ({"threads": 4}, THREADS.format(8) + "time.sleep(9)", "limit of 4 threads."),
        ({}, "for _ in range(3000): print('x' * 1000)", "printed far past the output limit."),
    ],
    ids=["cpu", "clock", "memory", "one file", "many files", "threads", "flood"],
)
def test_a_limit_is_a_message_and_keeps_what_was_printed(limit, small, code, message):
    limit(**small)
    text = run(f"print('before')\n{code}")
    assert text.startswith("before\n") and text.endswith(message) and len(text) < 4200


def test_a_few_threads_may_run():
    assert run(THREADS.format(3) + "threading.active_count()") == "4"


def test_long_output_keeps_both_ends(limit):
    limit(characters=10)
    assert run("print('start' + 'x' * 99 + 'final')") == (
        "start\n[Cut here: the output limit is 10 characters.]\nfinal"
    )


def test_a_sandbox_that_fails_is_an_error_and_not_a_message(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InquiryError, match="Install bubblewrap"):
        run("1")
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'No permissions to create a namespace' >&2\nexit 1")
    (tmp_path / "bwrap").chmod(0o755)
    with pytest.raises(InquiryError, match="No permissions"):
        run("1")
