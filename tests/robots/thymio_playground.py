"""Two simulated Thymios in Debian's `asebaplayground`: Aseba's own machine on Enki's physics."""

import math
import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress

from jeepney import DBusAddress, Properties, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import DBusErrorResponse, unwrap_msg
from support import BOTFIELD, wait_for

SERVICE = "ch.epfl.mobots.AsebaPlayground"
# A dongle's robots have arbitrary ids. The second looks like a branch instruction.
NODES = {"red": 7, "blue": 0xA2F0}
PORTS = {"red": 33333, "blue": 33334}
TCP_LINKS = {name: f"thymio://127.0.0.1:{port}" for name, port in PORTS.items()}
SCENE = """<!DOCTYPE aseba-playground>
<aseba-playground><color name="w" r="0.9" g="0.9" b="0.9"/><world w="150" h="100" color="w"/>
<robot type="thymio2" x="30" y="50" angle="0" port="{ports[red]}" nodeId="{nodes[red]}"/>
<robot type="thymio2" x="120" y="50" angle="3.14" port="{ports[blue]}" nodeId="{nodes[blue]}"/>
</aseba-playground>
"""
# Unlike the preset's, these motors have no lag, and the poses come from no camera.
PROFILE = """version: 1
command: { delay: 0.03, jitter: 0.01, loss: 0 }
motor: { lag: 0.01, dead_band: 0 }
camera: { delay: 0.01 }
robot: { radius: 0.08, wheelbase: 0.094, top_speed: 0.166, mass: 0.2 }
"""


def in_namespace(*command):
    """Wrap a command so that it has only loopback, and all its processes end with it."""
    unshare = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]
    return [*unshare, "sh", "-c", 'ip link set lo up && "$@"', "sh", *map(str, command)]


class Body:
    """A simulated robot's true pose, from the playground's D-Bus."""

    def __init__(self, bus_address, path):
        self.bus = open_dbus_connection(bus_address)
        self.path = path
        self.properties = Properties(
            DBusAddress(path, SERVICE, "ch.epfl.mobots.EnkiPhysicalObject")
        )

    def pose(self):
        (values,) = unwrap_msg(self.bus.send_and_get_reply(self.properties.get_all()))
        return values["x"][1] / 100, values["y"][1] / 100, values["angle"][1]

    def wait_for_turn(self, radians):
        start = self.pose()[2]
        wait_for(lambda: abs(math.remainder(self.pose()[2] - start, math.tau)) > radians, "a turn")


class Playground(ExitStack):
    """Runs the playground with its own D-Bus, and botfield on a site in `folder` that uses it."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.site = folder / "site.yaml"
        self.log = folder / "botfield.log"
        self.bus_address = f"unix:path={folder}/bus"
        self.bodies = {}

    def __enter__(self):
        # The playground listens on every interface, and announces itself.
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "use `in_namespace`"
        daemon = ["dbus-daemon", "--session", "--print-address", f"--address={self.bus_address}"]
        self.start(daemon, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout.readline()
        scene = self.folder / "two.playground"
        scene.write_text(SCENE.format(ports=PORTS, nodes=NODES))
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "XDG_RUNTIME_DIR": str(self.folder),
            "QT_QPA_PLATFORM": "offscreen",
            "DBUS_SESSION_BUS_ADDRESS": self.bus_address,
            "DBUS_SYSTEM_BUS_ADDRESS": self.bus_address,
        }
        self.start(["asebaplayground", scene], env=environment, stderr=subprocess.DEVNULL)
        bodies = [Body(self.bus_address, path) for path in wait_for(self.paths, "the playground")]
        self.bodies = dict(zip(NODES, sorted(bodies, key=Body.pose)))
        return self

    def start(self, command, stdin=subprocess.DEVNULL, **options):
        process = self.enter_context(subprocess.Popen(command, stdin=stdin, **options))
        self.callback(process.kill)
        return process

    def paths(self):
        world = DBusAddress("/world", SERVICE, "ch.epfl.mobots.EnkiWorld")
        with open_dbus_connection(self.bus_address) as bus, suppress(DBusErrorResponse):

            def call(*arguments):
                return unwrap_msg(bus.send_and_get_reply(new_method_call(world, *arguments)))[0]

            return [call("PhysicalObject", "s", (body,)) for body in call("AllPhysicalObjects")]

    def write_site(self, links, more=()):
        poses = os.path.join(os.path.dirname(os.path.abspath(__file__)), "thymio_poses.py")
        lines = ["version: 1", "field: { width: 1.5, height: 1.0 }", *more, "robots:"]
        for name, link in links.items():
            pose = f"python:{poses}?body={self.bodies[name].path}"
            lines.append(f'  - {{ name: {name}, link: "{link}", pose: "{pose}" }}')
        self.site.write_text("\n".join(lines) + "\n")

    def botfield(self, *arguments, stdin=subprocess.DEVNULL):
        """Start a command on the site. Its messages go to `self.log`.

        The playground crashes if a client connects within 30 ms of the last one leaving, so run
        commands on its TCP ports one at a time, with a pause between them.
        """
        environment = {
            **os.environ,
            "BOTFIELD_PYTHON": sys.executable,
            "DBUS_SESSION_BUS_ADDRESS": self.bus_address,
        }
        with self.log.open("w") as log:
            command = [BOTFIELD, *arguments, "--site", self.site]
            options = {"stdout": subprocess.PIPE, "stderr": log, "text": True, "cwd": self.folder}
            return self.start(command, stdin, env=environment, **options)

    def output_of(self, process):
        """Return what a command prints. It must succeed."""
        output, _ = process.communicate(timeout=300)
        assert process.returncode == 0, output + self.log.read_text()
        return output

    def wait_for_message(self, text, after=0):
        """Wait until the log has `text` beyond the position `after`, and return its position."""
        try:
            return wait_for(lambda: self.log.read_text().find(text, after) + 1, repr(text), 120)
        except AssertionError as error:
            raise AssertionError(f"{error} in:\n{self.log.read_text()}") from None

    def start_match(self, *arguments):
        """Start `botfield arena` with a profile that suits the playground."""
        profile = self.folder / "playground.yaml"
        profile.write_text(PROFILE)
        return self.start_attended("arena", *arguments, "--profile", profile)

    def start_attended(self, *arguments):
        """Start a command that drives, with an operator who types `go` whenever it asks.

        On a busy machine the playground moves in jerks, for which the arena rightly pauses.
        """
        keyboard, terminal = os.openpty()
        host = self.botfield(*arguments, "--wait", "600", stdin=terminal)
        finished = threading.Event()

        def operate():
            answered = 0
            while not finished.wait(0.5) and host.poll() is None:
                if (asked := self.log.read_text().count("type `go`")) > answered:
                    answered = asked
                    os.write(keyboard, b"go\n")

        operator = threading.Thread(target=operate)
        operator.start()
        self.callback(os.close, keyboard)
        self.callback(os.close, terminal)
        self.callback(operator.join)
        self.callback(finished.set)
        return host

    def start_spinning_match(self):
        """Start a long duel in which both robots turn on the spot as fast as they can."""
        (self.folder / "spin.py").write_text("def move(world):\n    world.me.drive(-1, 1)\n")
        return self.start_match("spin.py", "spin.py", "--duration", "600")
