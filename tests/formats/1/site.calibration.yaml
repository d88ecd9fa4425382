# Written by `botfield calibrate field`.
version: 1
anchors:
- id: 0
  size: 0.072
  x: 0.1
  y: 0.1
- id: 1
  size: 0.072
  x: 0.9
  y: 0.1
- id: 2
  size: 0.072
  x: 0.1
  y: 0.7
- id: 3
  size: 0.072
  x: 0.9
  y: 0.7
cameras:
- name: top
  error_mm: 0.0
  worst_place_mm: 0.302
  anchors:
  - id: 0
    error_mm: 0.0
    corners:
    - - 81.5
      - 381.5
    - - 117.5
      - 381.5
    - - 117.501
      - 417.5
    - - 81.499
      - 417.501
  - id: 1
    error_mm: 0.0
    corners:
    - - 481.499
      - 381.499
    - - 517.501
      - 381.499
    - - 517.5
      - 417.5
    - - 481.5
      - 417.5
  - id: 2
    error_mm: 0.0
    corners:
    - - 81.499
      - 81.499
    - - 117.5
      - 81.5
    - - 117.5
      - 117.5
    - - 81.5
      - 117.501
  - id: 3
    error_mm: 0.0
    corners:
    - - 481.5
      - 81.5
    - - 517.5
      - 81.5
    - - 517.5
      - 117.5
    - - 481.5
      - 117.5
  position:
  - 0.4999998201885679
  - 0.40000024264694006
  - 1.200000046474827
  turn:
  - -1.9874443559822323e-7
  - -1.8213295696318055e-7
  - 4.504325120335982e-8
  lens_is_estimated: false
  lens:
    width: 600
    height: 500
    fx: 600.0
    fy: 600.0
    cx: 299.5
    cy: 249.5
    model: pinhole
    distortion:
    - 0.0
    - 0.0
    - 0.0
    - 0.0
    - 0.0
    - 0.0
    - 0.0
    - 0.0
    - 0.0
    - 0.0
    - 0.0
    - 0.0
    - 0.0
    - 0.0
    covered_radius: null
