/* Heads every stage that reads tables or runs a material's code. */

#define fetch(table, index) texelFetch(table, ivec2((index) & (TABLE_WIDTH - 1), (index) >> TABLE_SHIFT), 0)

/* The point that a material's code is evaluated at. */
int g_instance;
bool g_backfacing;

/* -1 for a matrix that mirrors, and otherwise 1. */
float handedness(mat4 matrix)
{
  return dot(cross(matrix[0].xyz, matrix[1].xyz), matrix[2].xyz) < 0.0 ? -1.0 : 1.0;
}
