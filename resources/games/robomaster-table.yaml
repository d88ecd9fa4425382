# The settings in which `robomaster-table` differs. It is for six real robots and projected walls.
map: { path: table }
resolution: 200
robot_vision: 0.6
range_scale: 0.2
max_speed: 0.35
wheels:                   # see `robot` in duel.yaml; a profile or a site overrides these
  radius: 0.09
  wheelbase: 0.13
  top_speed: 0.5
  speed_cap: 0.6
  bump_speed: 0.15
  mass: 0.6
  traction: 0.8
  open_edges: []
