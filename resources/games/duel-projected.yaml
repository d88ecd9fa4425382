# The settings in which `duel-projected`, the duel for an arena with a projector, differs.
version: 1

# Shots can be dodged and health comes back, so hits and the zone take more.
gun: { shot_speed: 1.5, damage: 30 }
zone: { drain: 3 }
pickups: { period: 5 }
robot: { health: 150, gauge_gap: 0.035 }
