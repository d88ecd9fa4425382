# How the arena differs from a perfect world. These are the defaults: typical values for a USB
# webcam and hobby robots on WiFi, not measurements of any one arena. A profile of your own needs
# only the keys that differ.
version: 1

command:
  delay: 0.03             # seconds from sending a command to the motors getting it
  jitter: 0.003           # the standard deviation of that delay
  loss: 0.01              # the share of commands that never arrive
motor:
  lag: 0.08               # the motors' time constant, in seconds
  dead_band: 0.1          # a smaller command moves nothing; a measured arena compensates for it
  friction: 0.07          # the share of full power that dry friction takes
  curve: 0                # near 1 if the driver coasts between its pulses
  coasting: 0             # near 1 if the driver doesn't brake at a power of 0
  ramp: 0.04              # seconds in which the power may rise from 0 to 1
handling:
  turn_lag_ratio: 0.85    # the lag of a turn, over that of the forward speed
  turn_loss: 0.05         # the share of forward speed lost, for each unit of turning power
  side_slip: 0.01         # seconds: the tyres creep outward at this times the centripetal acceleration
  contact_friction: 0.3   # between the sides of robots, obstacles and walls
camera:
  rate: 30                # pictures a second; 0 takes one each tick
  delay: 0.05             # seconds from taking a picture to having its poses
  jitter: 0.003           # the standard deviation of that delay
  position_noise: 0.001   # standard deviation along each axis, in metres
  angle_noise: 0.005      # standard deviation, in radians
  loss: 0.02              # the share of pictures in which a marker is missed

# Measured values here replace the game's own.
robot: {}                 # radius, wheelbase, top_speed, mass, traction
obstacle: {}              # mass, floor_friction
ball: {}                  # radius, mass, rolling_resistance, restitution
