"""Tests of Python drivers, with the one that `botfield new driver` writes."""

import json
import os
import signal
import subprocess

import pytest
from support import BOTFIELD, CLASSIC_RULES, wait_for

ARENA = "arena hunter idle --site site.yaml --config classic.yaml --listen 127.0.0.1:0 --json"
DRIVE = "        self.pretend.set_wheels(left, right)\n"
# Logs each command, and misbehaves once for each file that the test puts beside it.
SABOTAGE = """\
        with open(f"{self.name}.log", "a") as log:
            print(os.getpid(), left, right, file=log)
        if self.name == "red" and os.path.exists("trouble"):
            with open("trouble") as trouble:
                code = trouble.read()
            os.remove("trouble")
            exec(code)
"""
FAIL_ONCE_IN_SILENCE = """\
        if time.monotonic() - self.pretend.commanded_at > 1 and any(self.pretend.targets):
            if len(NAMES) < 3:
                NAMES.append("once")
                raise OSError
        return self.pretend.move()
"""


class Site:
    """A folder with the starter driver and its site."""

    def __init__(self, folder):
        self.folder = folder
        self.run("new driver")
        self.run("new site --robots python")

    def run(self, arguments, status=0):
        command = [BOTFIELD, *arguments.split()]
        ran = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert ran.returncode == status, ran.stdout + ran.stderr
        return ran

    def edit(self, name, old, new):
        path = self.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def instrument(self):
        self.edit("driver.py", "None = None", "None = 0.25")
        self.edit("driver.py", "import math", "import math, os")
        self.edit("driver.py", "self.pretend = P", "self.name = name; self.pretend = P")
        self.edit("driver.py", DRIVE, SABOTAGE + DRIVE)

    def start(self, arguments):
        with (self.folder / "stderr").open("w") as log:
            command = [BOTFIELD, *arguments.split()]
            return subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, stderr=log)

    def printed(self):
        return (self.folder / "stderr").read_text()

    def last_command(self, name):
        """Return the driver's process id, and the last wheel commands that it got."""
        log = self.folder / f"{name}.log"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        process, left, right = (lines or ["0 0 0"])[-1].split()
        return int(process), (float(left), float(right))


@pytest.fixture
def site(tmp_path):
    (tmp_path / "classic.yaml").write_bytes(CLASSIC_RULES.read_bytes())
    return Site(tmp_path)


def test_the_starter_plays_a_whole_duel_as_it_is(site):
    site.edit("site.yaml", "open_edges: []", "open_edges: [top]")
    assert "isn't known to stop" in site.run(ARENA, 2).stderr
    site.run("robots check --site site.yaml")
    result = json.loads(site.run(f"{ARENA} --replay duel.mcap").stdout)
    assert (result["winner"], result["reason"]) == (0, "kill")
    assert json.loads(site.run("replay duel.mcap --verify --json").stdout) == result
    # What was measured of the pretend robots says nothing of those that the file drives next.
    site.edit("driver.py", "TIMEOUT = 0.25", "TIMEOUT = 1e9")
    assert "isn't known to stop" in site.run(ARENA, 2).stderr


def test_async_methods_options_and_prints_work(site):
    site.edit("driver.py", "def battery", "async def battery")
    site.edit("driver.py", "        return None", "        return self.volts")
    connect = 'print("hello"); self.volts = float(options.get("volts", 6)); self.pretend = P'
    site.edit("driver.py", "self.pretend = P", connect)
    site.edit("site.yaml", 'blue, link: "python:driver.py', 'blue, link: "python:driver.py?volts=5')
    ran = site.run("robots list --site site.yaml --json")
    assert [robot["battery"] for robot in json.loads(ran.stdout)["robots"]] == [6, 5]
    assert "hello" in ran.stderr


def test_track_prints_the_axles_middle(site):
    site.edit("site.yaml", "name: blue,", "name: blue, offset: { x: 0.03, y: -0.01 },")
    with site.start("track --site site.yaml --json") as track:
        frames = (json.loads(line)["bodies"] for line in track.stdout)
        bodies = next(bodies for bodies in frames if len(bodies) == 2)
        track.send_signal(signal.SIGINT)
    # The pretend robots take these two places in the order in which they connect.
    red, blue = bodies
    assert (red["name"], red["y"], blue["y"]) == ("red", 0.2, pytest.approx(0.21))
    assert sorted([red["x"], blue["x"] + 0.03]) == pytest.approx([0.25, 0.5])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("class Robot:", "class Robot", "SyntaxError"),
        ("import time", "import no_such_library", "at line 14: No module named 'no_such_library'"),
        ("class Robot:", "class Toio:", "defines no class Robot"),
        ("def drive", "def go", "add `def drive(self, left, right)`"),
        ("def pose", "def where", "add `def pose(self)`"),
        ('takes = "speed"', 'takes = "volts"', '"power" or "speed"'),
        ("None = None", "None = 250", "seconds from 0 to 60"),
    ],
)
def test_a_file_that_is_no_driver_is_refused_with_the_cause(site, old, new, cause):
    site.edit("driver.py", old, new)
    printed = site.run(ARENA, 2).stderr
    assert "driver.py" in printed
    assert cause in printed


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ("raise OSError('no radio')", "raised OSError at line {}: no radio"),
        ("time.sleep(1000)", "hangs in `drive` at line {}"),
        ("self.close = lambda: time.sleep(1000); 1 / 0", "hangs in `close`"),
        ("os._exit(7)", "has ended (exit status: 7)"),
    ],
)
def test_a_driver_that_fails_pauses_the_match_and_says_why(site, trouble, cause):
    site.instrument()
    lines = (site.folder / "driver.py").read_text().splitlines()
    cause = cause.format(lines.index("            exec(code)") + 1)
    with site.start(ARENA.replace("hunter idle", "idle random")) as arena:
        try:
            wait_for(lambda: "Playing." in site.printed(), "play", 180)
            (site.folder / "draft").write_text(trouble)
            (site.folder / "draft").rename(site.folder / "trouble")
            wait_for(lambda: cause in site.printed().partition("Paused:")[2], cause)
            wait_for(lambda: "Playing." in site.printed().partition(cause)[2], "more play", 180)
        finally:
            arena.terminate()


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP, signal.SIGINT])
def test_the_robots_are_told_to_stop_when_botfield_dies_or_hangs(site, blow):
    site.instrument()
    with site.start("robots drive red --site site.yaml --seconds 10") as drive:
        try:
            wait_for(lambda: site.last_command("red")[1] == (0.4, 0), "a command")
            drive.send_signal(blow)
            wait_for(lambda: site.last_command("red")[1] == (0, 0), "a stop")
            # Left alone, the command would send 500 of these before its own stop.
            assert (site.folder / "red.log").read_text().count(" 0.4 ") < 400
        finally:
            drive.kill()
    process, _ = site.last_command("red")
    wait_for(lambda: has_ended(process), "the driver's end")


def has_ended(process):
    try:
        with open(f"/proc/{process}/stat") as stat:
            return stat.read().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_a_robot_that_never_stops_is_found_out_and_kept_off_an_open_field(site):
    site.edit("driver.py", "TIMEOUT = 0.25", "TIMEOUT = 1e9")
    site.edit("driver.py", "None = None", "None = 0.25")
    # A robot fails once while it is left without commands, and so is stopped by botfield.
    site.edit("driver.py", "        return self.pretend.move()", FAIL_ONCE_IN_SILENCE)
    assert site.run("robots check --site site.yaml").stdout.count("never stops by itself") == 2
    site.edit("site.yaml", "open_edges: []", "open_edges: [top]")
    # The measurement is found from any working folder.
    ran = site.run(ARENA.replace("site.yaml", os.fspath(site.folder / "site.yaml")), 2)
    assert 'robot "red" never stops by itself' in ran.stderr
