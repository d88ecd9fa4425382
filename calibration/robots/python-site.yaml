# A site for two robots whose Python driver also reports their poses. `botfield new driver` writes
# driver.py. Enter your own field and robots, in metres.
version: 1
field: { width: 2.0, height: 1.0, open_edges: [] }   # list each edge that has no wall: left, right, bottom, top

# For robots that cameras track, begin with `botfield new site` instead, and give them these links.
robots:
  - { name: red, link: "python:driver.py" }
  - { name: blue, link: "python:driver.py" }
chassis: { radius: 0.09, wheelbase: 0.13, top_speed: 0.5 }   # top_speed is the speed at a command of 1
# obstacles: [{ radius: 0.06, pose: "python:tracker.py" }]   # with none listed, matches have none
