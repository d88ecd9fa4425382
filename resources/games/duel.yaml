# The duel's settings, at their defaults. A file of your own (--config) needs only the keys that
# differ. Units are metres, seconds, kilograms and radians.
version: 1

field:
  width: 2.0
  height: 1.0
  open_edges: []          # those of left, right, bottom and top that have no wall
tick: 0.02
duration: 120
teams: null               # 2 to 4; null makes a team of each strategy that is given
units_per_team: 1         # 1 to 4
prediction: true          # false gives strategies, and the referee, the camera's late poses

robot:
  radius: 0.09
  wheelbase: 0.13
  wheel_diameter: 0.065   # for the drawing: top_speed alone sets the speed
  top_speed: 0.5          # at motor command 1
  speed_cap: 0.6          # the safety stage slows a robot that is faster than this
  bump_speed: 0.25        # and to this before it runs into anything
  mass: 0.6
  traction: 0.8           # the friction coefficient of the tyres
  health: 100
  gauge_gap: 0            # more room between its rim and its rings, for a projector's shadow

gun:
  reload: 1.0
  full_charge: 2.0        # the gun fires by itself after charging for this long
  damage: 40              # at full charge
  friendly_fire: false
  shot_speed: 0           # metres a second; 0 is a beam that hits at once

pickups:
  period: 0               # seconds from one pair to the next; 0 gives none
  lifetime: 12            # seconds until one that no one takes is gone
  radius: 0.04
  health: 25              # what `health` gives back
  reload: 0.2             # the share of the reload time that is left with `reload`
  effect: 10              # seconds that `reload` and `shield` last

obstacles:
  count: 4
  radius: 0.06
  radii: []               # one for each obstacle, when they differ
  mass: 0.15
  floor_friction: 0.4

# Lists of { x, y, angle }. An empty list is drawn from the seed, with point symmetry.
starts:
  units: []               # team by team
  obstacles: []

limits:                   # for a strategy that runs as a process; times are seconds of CPU
  start: 10
  average_move: 0.01
  any_move: 1
  memory: 256             # MiB
