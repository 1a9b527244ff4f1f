/* Values that Cycles has worked out. `place` has the position in the triangle's grid, and the triangle's number in
 * two halves. `which` has the value's index, the values in each swatch, and the sides that have their own. */
vec3 swatch(vec4 place, vec3 which, bool exact)
{
  int number = int(place.z + 0.5) * 4096 + int(place.w + 0.5);
  vec4 lead = fetch(swatches, number);
  ivec2 counts = ivec2(lead.yz);
  int each = int(which.y);
  int sides = int(which.z);
  int copy = (lead.w < 0.0 ? 0 : g_instance - int(lead.w)) * sides + (g_backfacing ? sides - 1 : 0);
  int first = int(lead.x) + copy * counts.x * counts.y * each + int(which.x);

  vec2 at = clamp(exact ? floor(place.xy * 0.99999) : place.xy - 0.5, vec2(0.0), lead.yz - 1.0);
  int index = first + (int(at.y) * counts.x + int(at.x)) * each;
  vec4 sum = fetch(swatches, index);
  if (!exact) {
    vec2 t = fract(at);
    int right = t.x > 0.0 ? each : 0;
    int below = index + (t.y > 0.0 ? counts.x * each : 0);
    sum = mix(mix(sum, fetch(swatches, index + right), t.x),
              mix(fetch(swatches, below), fetch(swatches, below + right), t.x), t.y);
  }
  return sum.xyz / max(sum.w, 1e-20);
}
