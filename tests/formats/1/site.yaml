version: 1
field: { width: 1.0, height: 0.8, open_edges: [top] }
dictionary: 4x4_50
anchors:
  - { id: 0, size: 0.072, x: 0.1, y: 0.1 }
  - { id: 1, size: 0.072, x: 0.9, y: 0.1 }
  - { id: 2, size: 0.072, x: 0.1, y: 0.7 }
  - { id: 3, size: 0.072, x: 0.9, y: 0.7 }
robots:
  - { name: red, marker: { id: 10, size: 0.072, height: 0 }, link: "udp://127.0.0.1:4210" }
  - { name: blue, marker: { id: 11, size: 0.072, height: 0 }, link: "serial:blue" }
obstacles:
  - { radius: 0.06, marker: { id: 20, size: 0.072, height: 0 } }
cameras:
  - { name: top, source: table.png, lens: top.yaml, height: 1.2 }
projector: { x: 0.5, y: -0.4, height: 2.0 }
chassis: { radius: 0.09, wheelbase: 0.13, top_speed: 0.45, mass: 0.6, traction: 0.7 }
mains: 60
speed_cap: 0.6
low_battery: 7.2
