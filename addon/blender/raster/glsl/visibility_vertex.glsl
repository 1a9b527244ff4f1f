/* There are no vertex buffers: a vertex finds its triangle and its instance from its number. */

void main()
{
  int vertex = int(number);
  int element = start + gl_InstanceID * TRIANGLES_PER_BATCH + vertex / 3;
  int repeat = element / count;
  int triangle = first + element - repeat * count;
  int corner = vertex % 3;
  vec4 lead = corner_position(triangle, 0);
  int instance = int(lead.w) + repeat;
  mat4 matrix = instance_matrix(instance) * patch_matrix(patch_index);
  vec3 pixel = to_pixel(corner_position(triangle, corner).xyz, matrix);
  gl_Position = vec4(2.0 * pixel.xy / patch_size - 1.0, 1.0 - 2.0 * pixel.z, 1.0);
  identity = vec4(float(triangle), float(instance), corner_position(triangle, 2).w, handedness(matrix));
  PASS_ATTRIBUTES
}
