# RoboMaster's settings, at their defaults. A file of your own (--config) needs only the keys that
# differ. Units are metres, seconds and radians.
version: 1

map: { path: stock }      # stock, table or a file; real_width and real_height stretch it
robot: { path: stock }    # the robots' bitmap, facing right; it takes the same keys as `map`
resolution: 100           # pixels a metre, of the map and of what a robot sees
tick: 0.05
time: 300
victory_reward: 200
reward_center_occupy: 1   # points for each second that only one team is in the central zone
reward_kill: 20
robot_vision: 3           # half the side of the square that a robot sees
bullet_load_time: 2.0

infantry_hp: 300
infantry_reborn_time: 10
infantry_attack: 10
infantry_attack_frequency: 2
infantry_bullet_max: 100
hero_hp: 300
hero_reborn_time: 10
hero_attack: 50
hero_attack_frequency: 0.5
hero_bullet_max: 10
sentry_hp: 700
sentry_reborn_time: 300
sentry_attack: 10
sentry_attack_frequency: 5
sentry_bullet_max: 800

attack_accuracy_1m: 0.95
attack_accuracy_2m: 0.9
attack_accuracy_3m: 0.7
attack_accuracy_5m: 0.6
attack_accuracy_8m: 0.1
attack_accuracy_20m: 0.0
range_scale: 1            # multiplies the six distances above, to suit a smaller field

max_speed: 2
max_turn_rate: 3.141592653589793
collision: hull           # `corners` tests only a robot's corners, and can miss a thin wall
wheels: null              # gives the robots two driven wheels, as in robomaster-table.yaml
whole_team: red           # with four strategies, the team that a single strategy controls

auto_spawns: false        # true chooses spawn points where the map, such as a ROS map, has none
spawns: {}                # overrides the map's spawns, as in red_hero: { x: 1, y: 2, angle: 0 }
zones: {}                 # centre, red_reload, blue_reload: { x, y, width, height }, centred on x, y

limits:                   # for a strategy that runs as a process; times are seconds of CPU
  start: 10
  average_move: 0.025
  any_move: 1
  memory: 256             # MiB
