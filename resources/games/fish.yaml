# The settings that all fish missions share, at their defaults. A file of your own (--config) needs
# only the keys that differ. Units are metres, seconds and radians, and `reverse_every` is in ticks.
version: 1

tick: 0.1                 # the length of one step of the game
duration: 600             # the length of both halves together, or of each team's turn
sudden_death: 300         # the longest extra time after a tie, in a mission with halves
noise: { position: 0.03, angle: 0.0873 }   # the largest errors in the poses that strategies see
ball_radius: 0.058
rules: {}                 # the settings that only this mission has

pool: null                # { width, height } replaces the mission's pool
fish: null                # [{ x, y, angle }] replaces the first team's starts, which are rotated by 180° for the other
balls: null               # [{ x, y, worth }] replaces the mission's balls
obstacles: []             # extra fixed obstacles: { x, y, radius } or { x, y, angle, length, width }
moving: []                # extra moving obstacles: { x, y, angle, length, width, vx, vy, spin, reverse_every, joined }

gears:                    # each table has a value for every gear from 0 to 14
  speed: [0, 0.010, 0.035, 0.067, 0.098, 0.112, 0.135, 0.154, 0.175, 0.227, 0.273, 0.291, 0.298, 0.294, 0.307]
  turn_rate: [0.394, 0.297, 0.244, 0.192, 0.137, 0.087, 0.052, 0, -0.052, -0.087, -0.137, -0.192, -0.244, -0.297, -0.349]
  tail_frequency: [0, 0.375, 0.5, 0.625, 0.75, 0.875, 1, 1.125, 1.5, 1.625, 1.75, 1.875, 2, 2.125, 2.125]
  tail_bias: [-1, -0.9, -0.8, -0.7, -0.5, -0.3, -0.1, 0, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9]
  # Seconds to reach each gear from rest, and to fall to it from the top gear.
  speed_rise: [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
  speed_fall: [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
  turn_rise: [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
  turn_fall: [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]

limits:                   # these bind a strategy that runs as a process, and times are seconds of CPU
  start: 10
  average_move: 0.025
  any_move: 1
  memory: 256             # MiB
