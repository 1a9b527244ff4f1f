$bindings

OvHit hit = ov.ov_shade(pose, OnCard, ddx(OnCard), ddy(OnCard), Quality, InShadowPass);
Normal = hit.normal;
AmbientOcclusion = hit.orm.x;
Roughness = hit.orm.y;
Metallic = hit.orm.z;
EmissiveColor = hit.emission * EmissionStrength;
SubsurfaceColor = hit.translucency;
OpacityMask = hit.margin + 0.5;
PixelDepthOffset = max(dot(OnCard - hit.offset, pose.backward), 0.0);
return hit.albedo;
