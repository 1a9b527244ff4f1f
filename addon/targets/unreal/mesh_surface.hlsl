
// A static mesh stores its vertex colours in sRGB.
float3 painted = lerp(Paint.rgb / 12.92, pow((Paint.rgb + 0.055) / 1.055, 2.4), step(0.04045, Paint.rgb));
OvMeshPixel result = ov.ov_mesh_pixel(
    MeshColour, MeshSurface, MeshGlow.rgb, MeshPassing.rgb, MeshAlbedo * float4(painted, Paint.a), MeshFinish.rgb,
    MeshOcclusion.r, MeshNormal.rgb, MeshEmission.rgb, ov.ov_colour(Tint, Brightness, Variation, ground),
    OcclusionStrength, AlphaCutoff);

// Side is -1 on a face's back. MeshPassing.a is 1 where that shows.
Normal = result.normal * Side;
AmbientOcclusion = result.orm.x;
Roughness = result.orm.y;
Metallic = result.orm.z;
EmissiveColor = result.emission * EmissionStrength;
SubsurfaceColor = result.translucency;
OpacityMask = Side + MeshPassing.a < -0.5 ? 0.0 : result.margin + 0.5;
return result.albedo;
