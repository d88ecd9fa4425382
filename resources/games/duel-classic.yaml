# The rules of botfield's first release, for `duel` and for `duel-projected`. Give it to --config.
#
# It sets everything but the keys that follow the variant or the robots' size and speed, whose
# defaults are still the first release's: duration, robot.health, robot.wheel_diameter,
# robot.gauge_gap, gun.reload, gun.full_charge, gun.shot_speed, and the pickups' times and radius.
version: 1

field: { width: 2.0, height: 1.0, open_edges: [] }
tick: 0.02
teams: null
units_per_team: 1
prediction: true
tie_break: false

robot:
  radius: 0.09
  wheelbase: 0.13
  top_speed: 0.5
  speed_cap: 0.6
  bump_speed: 0.25
  mass: 0.6
  traction: 0.8

gun:
  damage: 40
  charge_exponent: 1
  rim_damage: 1
  side_damage: 1
  exact_damage: false
  friendly_fire: false

zone: { period: 0, radius: 0, drain: 0, places: [] }
walls: []
pickups: { health: 25, reload: 0.2 }
obstacles: { count: 4, radius: 0.06, radii: [], mass: 0.15, floor_friction: 0.4 }
starts: { units: [], obstacles: [] }
limits: { start: 10, average_move: 0.01, any_move: 1, memory: 256 }
