# The settings in which `duel-projected`, the duel for an arena with a projector, differs.
version: 1

gun: { shot_speed: 1.5 }
pickups: { period: 5 }
robot: { health: 150, gauge_gap: 0.035 }
