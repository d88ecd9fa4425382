version: 1
image_width: 600
image_height: 500
camera_name: camera
camera_matrix:
  rows: 3
  cols: 3
  data: [600.0, 0.0, 299.5, 0.0, 600.0, 249.5, 0.0, 0.0, 1.0]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [0.0, 0.0, 0.0, 0.0, 0.0]
rectification_matrix:
  rows: 3
  cols: 3
  data: [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
projection_matrix:
  rows: 3
  cols: 4
  data: [600.0, 0.0, 299.5, 0.0, 0.0, 600.0, 249.5, 0.0, 0.0, 0.0, 1.0, 0.0]
