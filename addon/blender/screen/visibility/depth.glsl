/* What the baker's material code expects to find, for a depth picture through any camera.
 * An instance has 7 rows: 4 of its matrix to clip space, with the depth as z, and 3 of its world matrix. */

#define fetch(table, index) texelFetch(table, ivec2((index) & (TABLE_WIDTH - 1), (index) >> TABLE_SHIFT), 0)
#define param(index) fetch(parameters, index)

int g_instance;
bool g_backfacing;

mat4 instance_matrix(int instance)
{
  int row = instance * 7 + 4;
  return mat4(fetch(instances, row), fetch(instances, row + 1), fetch(instances, row + 2), vec4(0.0, 0.0, 0.0, 1.0));
}

float handedness(mat4 matrix)
{
  return determinant(mat3(matrix)) < 0.0 ? -1.0 : 1.0;
}
