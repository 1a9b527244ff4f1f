// Which pose of an animated impostor shows. The wrapper adds the result to the UV of every read of a map.
// It needs controls.glsl, and keeps to the part of GLSL that impostor.glsl does.

// A clip's value, from those of clips 0 to 2, 3 to 5 and 6 to 8. For any other number it is 0.
float ov_of_clip(vec3 low, vec3 middle, vec3 high, float index) {
  vec3 apart = vec3(index, index - 1.0, index - 2.0);
  vec3 none = vec3(0.0, 0.0, 0.0);
  return dot(low, max(1.0 - abs(apart), none)) + dot(middle, max(1.0 - abs(apart - 3.0), none))
    + dot(high, max(1.0 - abs(apart - 6.0), none));
}

// `playback` is the material's clip, speed and phase. `own` is the instance's clip, speed less 1, and phase,
// so that zeros change nothing. Every clip repeats.
vec2 ov_pose_shift(vec3 playback, float staggered, vec3 own, vec2 ground, float seconds) {
  float index = clamp(floor(playback.x + own.x + 0.5), 0.0, OV_LAST_CLIP);
  float first = ov_of_clip(OV_CLIP_ENDS_0, OV_CLIP_ENDS_1, OV_CLIP_ENDS_2, index - 1.0);
  float count = ov_of_clip(OV_CLIP_ENDS_0, OV_CLIP_ENDS_1, OV_CLIP_ENDS_2, index) - first;
  float rate = ov_of_clip(OV_CLIP_RATES_0, OV_CLIP_RATES_1, OV_CLIP_RATES_2, index) * playback.y * (1.0 + own.y);
  float cycles = fract(seconds * rate) + playback.z + own.z + staggered * fract(4.0 * ov_noise(ground));
  // A little is added, so that a phase of k / n is pose k however it was rounded.
  float pose = first + min(floor(fract(cycles + 0.02 / count) * count), count - 1.0);
  float row = floor((pose + 0.5) / OV_POSE_COLUMNS);
  return vec2(pose - row * OV_POSE_COLUMNS, row) * OV_POSE_STEP;
}
