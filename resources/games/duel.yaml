# The duel's settings, at their defaults. A file of your own (--config) needs only the keys that
# differ. Units are metres, seconds, kilograms and radians.
version: 1

field:
  width: 2.0
  height: 1.0
  open_edges: []          # the edges that have no wall: any of left, right, bottom and top
tick: 0.02
duration: 120
teams: null               # 2 to 4; null makes a team of each strategy that is given
units_per_team: 1         # 1 to 4
prediction: true          # false gives strategies and the referee the camera's delayed poses
tie_break: true           # a level match goes to the team whose shots dealt more damage

robot:
  radius: 0.09
  wheelbase: 0.13
  wheel_diameter: 0.065   # affects only the drawing; top_speed sets the speed
  top_speed: 0.5          # the speed at a motor command of 1
  speed_cap: 0.6          # the safety stage slows a robot that is faster than this
  bump_speed: 0.25        # the safety stage slows a robot to this before a collision
  mass: 0.6
  traction: 0.8           # the friction coefficient of the tyres
  health: 100
  gauge_gap: 0            # moves the rings drawn around a robot outwards, clear of its shadow

gun:
  reload: 1.0
  full_charge: 2.0        # the gun fires by itself after charging for this long
  damage: 10              # the damage of a square hit on the front at full charge
  charge_exponent: 2      # damage grows with this power of the charge
  rim_damage: 0           # the fraction of the damage that a hit on a robot's very rim does
  side_damage: 0.5        # the fraction of the damage that a hit from the side or behind does
  exact_damage: true      # fractions of damage add up; false rounds each hit's
  friendly_fire: false
  shot_speed: 0           # metres a second; 0 is a beam that hits at once

zone:
  period: 4               # seconds until the zone moves on; 0 gives no zone
  radius: 0.2
  drain: 2                # the health that each enemy of the zone's holder loses in a second
  places: []              # centres to visit in turn, as { x, y }; an empty list gives random ones

walls: []                 # fixed boxes inside the field, as { x, y, length, width, angle, projected }

pickups:
  period: 0               # seconds between one pair of pickups and the next; 0 gives none
  lifetime: 12            # seconds until an uncollected pickup disappears
  radius: 0.04
  health: 10              # the health that a `health` pickup restores
  reload: 0.2             # a `reload` pickup multiplies the reload time by this
  effect: 10              # seconds that a `reload` or `shield` pickup lasts

obstacles:
  count: 4
  radius: 0.1             # or 0.06 on a field with under 0.4 square metres for each
  radii: []               # a radius for each obstacle, if they differ
  mass: 0.15
  floor_friction: 0.4

# Starting poses, as lists of { x, y, angle }. An empty list gives random, point-symmetric ones.
starts:
  units: []               # all of the first team's robots, then the second's, and so on
  obstacles: []

limits:                   # for a strategy that runs as a process; times are seconds of CPU
  start: 10
  average_move: 0.01
  any_move: 1
  memory: 256             # MiB
