/* There are no vertex buffers: a vertex finds its triangle and its instance from its number. */

void main()
{
  int in_batch = int(number);
  int element = first_element + gl_InstanceID * TRIANGLES_PER_BATCH + in_batch / 3;
  int repeat = element / triangle_count;
  mat4 to_patch = patch_matrix(patch_index);
  /* Triangles are listed from the top down, and the nearest should come first. */
  int place = element - repeat * triangle_count;
  int triangle = first_triangle + (to_patch[2].z < 0.0 ? triangle_count - 1 - place : place);
  vec4 lead = corner_position(triangle, 0);
  int instance = int(lead.w) + repeat;
  mat4 matrix = instance_matrix(instance) * to_patch;
  /* Mirroring reverses the corners' order. Reverse it again, so that front faces stay front faces. */
  int corner = handedness(matrix) < 0.0 ? 2 - in_batch % 3 : in_batch % 3;
  vec3 pixel = to_pixel(corner_position(triangle, corner).xyz, matrix);
  gl_Position = vec4(2.0 * pixel.xy / patch_size - 1.0, 1.0 - 2.0 * pixel.z, 1.0);
  identity = vec4(name_of(triangle, repeat), float(instance), corner_position(triangle, 1).w);
  PASS_ATTRIBUTES
}
