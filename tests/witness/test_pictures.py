"""botfield's tracker on a picture of the witness's. BOTFIELD names a build with `vision`."""

from __future__ import annotations

import json
import math
import os
import subprocess
from pathlib import Path

from witness.arena import first_poses
from witness.pictures import Renderer
from witness.ranges import draw_design
from witness.site import markers, site_text
from witness.world import World


def test_track_finds_every_body_where_it_truly_is(tmp_path: Path) -> None:
    design = draw_design(201, with_ball=True)
    world = World(design, first_poses(design))
    world.run([[0.3, 0.5], [0.6, 0.4]], 0.6)
    (tmp_path / "top.jpg").write_bytes(Renderer(design).jpeg(world.frames()))
    (tmp_path / "site.yaml").write_text(site_text(design, ["red", "blue"], "top.jpg"))
    for command in (["calibrate", "field"], ["track"]):
        arguments = [os.path.abspath(os.environ["BOTFIELD"]), *command, "--site", "site.yaml"]
        found = json.loads(subprocess.check_output([*arguments, "--json"], cwd=tmp_path))

    bodies = {body["marker"]: body for body in found["bodies"]}
    for index, marker in enumerate(markers(design)):
        x, y, angle = world.pose(index)
        body = bodies[marker.id]
        assert math.hypot(body["x"] - x, body["y"] - y) < 0.002, marker
        assert abs(math.remainder(body["angle"] - angle, math.tau)) < 0.01, marker
    (ball,) = found["balls"]
    assert math.dist((ball["x"], ball["y"]), world.pose(len(bodies))[:2]) < 0.002
