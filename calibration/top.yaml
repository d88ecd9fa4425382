# A sample lens calibration in ROS's camera_info format. The values are made up: use your camera's.
image_width: 1280
image_height: 720
camera_name: top
camera_matrix:
  rows: 3
  cols: 3
  data: [950.0, 0.0, 640.0, 0.0, 950.0, 360.0, 0.0, 0.0, 1.0]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.18, 0.04, 0.0, 0.0, 0.0]
