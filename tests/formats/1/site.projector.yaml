# Written by `botfield calibrate projector`.
version: 1
field:
  width: 1.0
  height: 0.8
corners:
- [0.2, 0.1]
- [0.8, 0.1]
- [0.85, 0.9]
- [0.15, 0.9]
bend: 0.02
centre: [0.5, 0.5]
delay: 0.08
error_mm: 0.6
