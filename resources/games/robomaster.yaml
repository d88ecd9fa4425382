# RoboMaster's settings, at their defaults. A file of your own (--config) needs only the keys that
# differ. Units are metres, seconds and radians.
version: 1

map: { path: stock }      # stock, table or a file; real_width and real_height stretch it
robot: { path: stock }    # the same for the robots' bitmap, whose front is to the right
resolution: 100           # pixels a metre, of the map and of what a robot sees
tick: 0.05
time: 300
victory_reward: 200
reward_center_occupy: 1   # for each second that a team alone is in the central zone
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
range_scale: 1            # how long a metre of those six is, on a smaller field

max_speed: 2
max_turn_rate: 3.141592653589793
collision: hull           # or corners, which lets a thin wall slip between them
wheels: null              # see robomaster-table.yaml
whole_team: red           # the team that one strategy plays alone, when four are given

auto_spawns: false        # true places the spawns that a picture lacks, as on a ROS map
spawns: {}                # such as red_hero: { x: 1, y: 2, angle: 0 }, in place of the map's
zones: {}                 # centre, red_reload, blue_reload: { x, y, width, height }, around x and y

limits:                   # for a strategy that runs as a process; times are seconds of CPU
  start: 10
  average_move: 0.025
  any_move: 1
  memory: 256             # MiB
