<?xml version="1.0"?>
<opencv_storage>
<image_width>600</image_width>
<image_height>500</image_height>
<camera_matrix type_id="opencv-matrix">
  <rows>3</rows><cols>3</cols><dt>d</dt>
  <data>600. 0. 299.5 0. 600. 249.5 0. 0. 1.</data>
</camera_matrix>
<distortion_coefficients type_id="opencv-matrix">
  <rows>5</rows><cols>1</cols><dt>d</dt>
  <data>-0.18 0.04 0. 0. 0.</data>
</distortion_coefficients>
</opencv_storage>
