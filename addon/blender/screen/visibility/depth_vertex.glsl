void main()
{
  int instance = first_instance + gl_InstanceID;
  int row = instance * 8;
  vec4 clip = vec4(position, 1.0) *
              mat4(fetch(instances, row), fetch(instances, row + 1), fetch(instances, row + 2), fetch(instances, row + 3));
  seen_depth = clip.z;
  window = fetch(instances, row + 7);
  placed = vec2(float(instance), handedness(instance_matrix(instance)) * view.z);
  /* In perspective only the near plane clips here, and otherwise nothing does: fragments do the rest. */
  gl_Position = vec4(clip.xy, view.w * (clip.z - 2.0 * view.x), clip.w);
  PASS_ATTRIBUTES
}
