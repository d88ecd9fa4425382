# A sample site file, which describes a real arena. Replace each value with your own, in metres.
version: 1
field: { width: 2.0, height: 1.0, open_edges: [] }
dictionary: 4x4_50

# Markers on the floor, at any angle. Measure their centres from the lower left corner.
anchors:
  - { id: 0, size: 0.08, x: 0.08, y: 0.07 }
  - { id: 1, size: 0.08, x: 0.08, y: 0.93 }
  - { id: 2, size: 0.08, x: 1.00, y: 0.07 }
  - { id: 3, size: 0.08, x: 1.00, y: 0.93 }
  - { id: 4, size: 0.08, x: 1.92, y: 0.07 }
  - { id: 5, size: 0.08, x: 1.92, y: 0.93 }

# A marker's size is the side of its black square, and its printed top edge faces forward.
# A marker that isn't over the axle's middle needs an `offset`: `botfield robots check` measures it.
robots:
  - { name: red, marker: { id: 10, size: 0.07, height: 0.09 }, link: "udp://red.local:4210" }
  - { name: blue, marker: { id: 11, size: 0.07, height: 0.09 }, link: "serial:/dev/ttyACM0" }
chassis: { radius: 0.09 }   # a measured profile's wheelbase and top_speed replace any given here
speed_cap: 0.6

obstacles:
  - { radius: 0.1, marker: { id: 20, size: 0.06, height: 0.05 } }
  - { radius: 0.1, marker: { id: 21, size: 0.06, height: 0.05 } }

cameras:
  - { name: top, source: /dev/video0, lens: top.yaml }

# balls:                                       # plain, and of a strong colour
#   - { radius: 0.0213, colour: orange }

# projector: { x: 1.0, y: -0.4, height: 2.0 }   # the position of its lens, to within 5 cm
