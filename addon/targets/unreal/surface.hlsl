ov.shift = float2(0.0, 0.0);
if (OV_POSE_STEP.x > 0.0) {
  float3 own = float3(OwnClip, OwnSpeed, OwnPhase);
  ov.shift = ov.ov_pose_shift(float3(Clip, Speed, Phase), Stagger, own, ground, Seconds);
}
float3 on_card = OnCard - center;
OvHit hit = ov.ov_shade(pose, on_card, ddx(OnCard), ddy(OnCard), Quality, InShadowPass);
hit = ov.ov_adjusted(hit, ov.ov_colour(Tint, Brightness, Variation, ground), OcclusionStrength, AlphaCutoff);
float behind_card = dot(on_card - hit.offset, pose.backward);

Normal = hit.normal;
SubsurfaceColor = hit.translucency;
float3 sun = ResolvedView.DirectionalLightDirection;
if (InShadowPass < 0.5 && dot(sun, sun) > 0.5) {
  // Behind the centre, the shadow map has what is in front of the centre already, but for a margin that
  // its bias takes. See card.hlsl.
  float3 toward = normalize(ov.ov_to_unit(pose, sun));
  float behind = max(-dot(ov.ov_to_unit(pose, hit.offset), toward), 0.0);
  OvHit at_center = hit;
  at_center.offset = hit.offset + ov.ov_from_unit(pose, toward * behind);
  float mapped = lerp(1.0, ov.ov_unshadowed(pose, at_center, sun), smoothstep(0.05, 0.15, behind));
  float unshadowed = lerp(1.0, saturate((ov.ov_unshadowed(pose, hit, sun) + 0.01) / (mapped + 0.01)), SelfShadow);

  // A material has no say in a single light, except through its normal. One that takes no sun is left alone.
  float3 view = normalize(lerp(pose.camera - hit.offset, pose.backward, pose.parallel));
  float3 lit = ov.ov_lit_normal(hit.normal, hit.flatness, view, sun, unshadowed);
  float cosine = dot(hit.normal, sun);
  Normal = normalize(lerp(lit, hit.normal, step(cosine, 0.0) * saturate(1.0 - 20.0 * dot(lit, sun))));
  // Two Sided Foliage lets light through by half less the cosine, which turning the normal has changed.
  float kept = saturate(0.5 - cosine * hit.flatness) / max(0.5 - dot(Normal, sun), 0.25);
  SubsurfaceColor = saturate(hit.translucency * unshadowed * min(kept, 2.0));
}

AmbientOcclusion = hit.orm.x;
Roughness = hit.orm.y;
Metallic = hit.orm.z;
EmissiveColor = hit.emission * EmissionStrength;
bool is_for_second_layer = InShadowPass * (1.0 - is_second_layer) * behind_card > 0.0;
OpacityMask = is_for_second_layer ? 0.0 : hit.margin + 0.5;
PixelDepthOffset = max(behind_card, 0.0);
return hit.albedo;
