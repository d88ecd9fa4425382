# A measured arena. Pass this file to `botfield sim`, `arena` or `check` as --profile.
# Units are metres, seconds, kilograms and radians. What is absent was not measured.
version: 1
command:
  delay: 0.0416
  jitter: 0.00363
  loss: 0.0066
motor:
  lag: 0.0644
  dead_band: 0
camera:
  rate: 29.97
  delay: 0.0464
  jitter: 0.00123
  position_noise: 0.0000058
  angle_noise: 0.0002061
  loss: 0
robot:
  wheelbase: 0.14144
  top_speed: 0.4382
  traction: 0.805
obstacle:
  floor_friction: 0.653

# One standard deviation of each value.
uncertainty:
  command.delay: 0.0026
  command.jitter: 0.0002
  command.loss: 0.002
  motor.lag: 0.0028
  motor.dead_band: 0.0037
  camera.rate: 0.01
  camera.delay: 0.001
  camera.jitter: 0.0002
  camera.position_noise: 0.0000002
  camera.angle_noise: 0.0000062
  camera.loss: 0.00019
  robot.wheelbase: 0.00093
  robot.top_speed: 0.0035
  robot.traction: 0.049
  obstacle.floor_friction: 0.015

# Each robot as it is, in pairs of a value and its uncertainty. The arena trims it to
# behave as the values above say.
robots:
  - name: "robot-10"
    volts: 8.213
    delay: [0.0391, 0.0025]
    wheelbase: [0.14163, 0.00092]
    traction: [0.767, 0.046]
    left: { gain: [0.5482, 0.0036], dead_band: [0.076, 0.0036], lag: [0.0702, 0.0027] }
    right: { gain: [0.5233, 0.0035], dead_band: [0.0913, 0.0036], lag: [0.0632, 0.0027] }
  - name: "robot-11"
    volts: 7.733
    delay: [0.0441, 0.0027]
    wheelbase: [0.14125, 0.00094]
    traction: [0.842, 0.052]
    left: { gain: [0.5206, 0.0036], dead_band: [0.0685, 0.0037], lag: [0.0623, 0.0029] }
    right: { gain: [0.5107, 0.0036], dead_band: [0.0679, 0.0038], lag: [0.0619, 0.0029] }
# Down to these volts, each of them reaches the top speed.
low_battery: 7

# `arena --virtual` plays on the rig that was measured.
rig: 3
