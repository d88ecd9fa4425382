import json
import subprocess
import sys


def run(folder, arguments, status=0):
    """`python -m`, in a folder."""
    command = [sys.executable, "-m", *arguments.split()]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert ran.returncode == status, ran.stderr
    return ran


def result(folder, arguments):
    return json.loads(run(folder, f"{arguments} --json").stdout)
