# What `duel-projected` changes in the duel's settings.
version: 1

gun: { shot_speed: 1.5 }
pickups: { period: 5 }
robot: { health: 150, gauge_gap: 0.035 }
