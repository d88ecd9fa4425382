version: 1
field:
  width: 2.0
  height: 1.0
  open_edges: []
tick: 0.02
duration: 120
teams: null
units_per_team: 1
prediction: true
robot:
  radius: 0.09
  wheelbase: 0.13
  wheel_diameter: 0.065
  top_speed: 0.5
  speed_cap: 0.6
  bump_speed: 0.25
  mass: 0.6
  traction: 0.8
  health: 100
  gauge_gap: 0
gun:
  reload: 1.0
  full_charge: 2.0
  damage: 40
  friendly_fire: false
  shot_speed: 0
pickups:
  period: 0
  lifetime: 12
  radius: 0.04
  health: 25
  reload: 0.2
  effect: 10
obstacles:
  count: 4
  radius: 0.06
  radii: []
  mass: 0.15
  floor_friction: 0.4
starts:
  units: []
  obstacles: []
limits:
  start: 10
  average_move: 0.01
  any_move: 1
  memory: 256
