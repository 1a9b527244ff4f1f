/* What a material's code expects to find, for a depth picture through any camera.
 * An instance has 7 rows: 4 of its matrix to clip space, with the depth as z, and 3 of its world matrix. */

#define param(index) fetch(parameters, index)

mat4 instance_matrix(int instance)
{
  int row = instance * 7 + 4;
  return mat4(fetch(instances, row), fetch(instances, row + 1), fetch(instances, row + 2), vec4(0.0, 0.0, 0.0, 1.0));
}
