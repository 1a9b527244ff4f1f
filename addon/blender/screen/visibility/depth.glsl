/* What a material's code expects to find, for a depth picture through any camera.
 * An instance has 8 rows: 4 of its matrix to clip space, with the depth as z, 3 of its world matrix, and its window. */

#define param(index) fetch(parameters, index)

mat4 instance_matrix(int instance)
{
  int row = instance * 8 + 4;
  return mat4(fetch(instances, row), fetch(instances, row + 1), fetch(instances, row + 2), vec4(0.0, 0.0, 0.0, 1.0));
}
