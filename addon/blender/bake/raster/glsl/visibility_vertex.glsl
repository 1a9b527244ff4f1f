/* There are no vertex buffers: a vertex finds its triangle and its instance from its number. */

void main()
{
  int in_batch = int(number);
  int element = first_element + gl_InstanceID * TRIANGLES_PER_BATCH + in_batch / 3;
  int repeat = element / triangle_count;
  int triangle = first_triangle + element - repeat * triangle_count;
  vec4 lead = corner_position(triangle, 0);
  int instance = int(lead.w) + repeat;
  mat4 matrix = instance_matrix(instance) * patch_matrix(patch_index);
  /* Mirroring reverses the corners' order. Reverse it again, so that front faces stay front faces. */
  int corner = handedness(matrix) < 0.0 ? 2 - in_batch % 3 : in_batch % 3;
  vec3 pixel = to_pixel(corner_position(triangle, corner).xyz, matrix);
  gl_Position = vec4(2.0 * pixel.xy / patch_size - 1.0, 1.0 - 2.0 * pixel.z, 1.0);
  identity = vec3(float(triangle), float(instance), corner_position(triangle, 2).w);
  PASS_ATTRIBUTES
}
