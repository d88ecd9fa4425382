path: map.png
real_width: 6.0
real_height: 4.0
