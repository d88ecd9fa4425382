# The settings that every game in a Python file has, at their defaults. A game changes them, and
# adds its own, in SETTINGS. A file of your own (--config) needs only the keys that differ.
# Units are metres, seconds, kilograms and radians.
version: 1

field:
  width: 2.0
  height: 1.0
  open_edges: []          # the edges that have no wall: any of left, right, bottom and top
tick: 0.02
duration: 60
teams: 2                  # 2 to 4; null makes a team of each strategy that is given
prediction: true          # false gives strategies and the referee the camera's delayed poses

robot:
  radius: 0.09
  wheelbase: 0.13
  top_speed: 0.5          # the speed at a motor command of 1
  speed_cap: 0.6          # the safety stage slows a robot that is faster than this
  bump_speed: 0.25        # the safety stage slows a robot to this before a collision
  mass: 0.6
  traction: 0.8           # the friction coefficient of the tyres

ball:                     # a golf ball
  radius: 0.0213
  mass: 0.046
  rolling_resistance: 0.03
  restitution: 0.5

obstacles:
  radius: 0.06
  radii: []               # a radius for each obstacle, in place of the one that the game gives it
  mass: 0.15
  floor_friction: 0.4

limits:                   # for a strategy that runs as a process; times are seconds of CPU
  start: 10
  average_move: 0.01
  any_move: 1
  memory: 256             # MiB
