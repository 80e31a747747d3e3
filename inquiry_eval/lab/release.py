"""Which release of inquiry-eval is running, for each log to record."""

import json
import shutil
import subprocess
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

_CHECKOUT = Path(__file__).parents[2]


@cache
def release() -> dict[str, str | None]:
    """The version, and the commit if this is a checkout or was installed from git."""
    installed = distribution("inquiry-eval")
    commit = json.loads(installed.read_text("direct_url.json") or "{}").get("vcs_info", {}).get("commit_id")
    if (_CHECKOUT / ".git").exists() and shutil.which("git"):
        describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        commit = (
            subprocess.run(describe, cwd=_CHECKOUT, capture_output=True, text=True).stdout.strip() or None
        )
    return {"version": installed.version, "commit": commit}
