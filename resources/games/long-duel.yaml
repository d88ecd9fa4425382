# A longer duel for an audience. It lasts about half a minute, where the default takes ten seconds.
version: 1
robot: { health: 350 }
