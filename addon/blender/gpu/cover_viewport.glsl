/* One triangle that covers the viewport. */

void main()
{
  gl_Position = vec4(number == 1.0 ? 3.0 : -1.0, number == 2.0 ? 3.0 : -1.0, 0.0, 1.0);
}
