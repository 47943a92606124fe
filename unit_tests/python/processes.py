"""For what only a new interpreter can show."""

import subprocess
import sys


def run_python(*arguments, env=None):
    """Returns its output. It must succeed, and print no errors."""
    command = [sys.executable, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=env)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout
