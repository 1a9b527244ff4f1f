void main()
{
  float height = 1.0 - gl_FragCoord.z;
#ifdef HAS_OPACITY
  g_instance = int(identity.z);
  g_backfacing = !gl_FrontFacing;
  g_to_viewer = normalize(patch_row(patch_index, 2).xyz);
  float threshold = IS_CUT_OUT ? 0.5 : alpha_threshold(gl_FragCoord.xy - patch_origin, height, identity.w);
  if (opacity(PASSED_ATTRIBUTES) <= threshold) {
    discard;
  }
#endif
  nearest = vec4(height, identity.xy, 0.0);
}
