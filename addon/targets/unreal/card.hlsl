// Pixel Depth Offset only pushes away, so the card stands in front of the whole asset. Without it, as in
// every shadow pass, the card's own depth counts, and the centre is nearest the truth.
#if WANT_PIXEL_DEPTH_OFFSET
float lift = 1.0 - InShadowPass;
#else
float lift = 0.0;
#endif
float3 corner = ov.ov_card(pose, Corner.x, lift);

// What lies behind the centre must not stand in its own card's shadow, so it casts from a second layer: three
// rows of two corners. They run along the ground, which is the pivot's level where the asset stands on its
// pivot, and then fold up behind the whole asset.
float row = floor(Corner.x * 0.5 - 3.75);
float side = Corner.x - 2.0 * row > 8.5 ? 1.0 : -1.0;
float3 toward = ov.ov_viewer(pose);
float3 right = ov.ov_right(toward);
float3 up = cross(toward, right);
float level = OV_CENTER.z > 0.1 * OV_RADIUS ? 0.02 - OV_CENTER.z / OV_RADIUS : -1.0;
float rise = max(toward.z, 0.001);
float height = row > 1.5 ? 1.0 : clamp((level + rise * (2.0 * row - 1.0)) / max(up.z, 0.001), -1.0, 1.0);
float along = clamp((level - up.z * height) / rise, -1.0, 1.0);
float3 second = ov.ov_from_unit(pose, right * side + up * height + toward * along) * InShadowPass;
return center + lerp(corner, second, is_second_layer);
