void main()
{
  g_instance = int(placed.x);
  g_backfacing = gl_FrontFacing != (placed.y > 0.0);
  bool is_outside = any(lessThan(gl_FragCoord.xy, window.xy)) || any(greaterThan(gl_FragCoord.xy, window.zw));
  if (is_outside || seen_depth < view.x || seen_depth > view.y || opacity(PASSED_ATTRIBUTES) <= 0.5) {
    discard;
  }
  /* Linear in a float buffer: as precise far away as close by. */
  gl_FragDepth = (seen_depth - view.x) / (view.y - view.x);
}
