struct OvMeshPixel {
  float3 albedo;
  float3 normal;
  float3 orm;
  float3 emission;
  float3 translucency;
  float margin;
};

// `colour`, `surface`, `glow` and `passing` are the material's numbers. `surface` holds the cutoff (below 0 where
// it is opaque), roughness, metallic and the normal map's strength. `base` is the albedo times the vertex colour.
// The normal is in tangent space. Discard where `margin` is negative.
OvMeshPixel ov_mesh_pixel(float4 colour, float4 surface, float3 glow, float3 passing, float4 base, float3 finish,
                          float occlusion, float3 normal, float3 emission, float3 tint, float occlusion_strength,
                          float alpha_cutoff) {
  OvMeshPixel result;
  result.albedo = base.rgb * colour.rgb * tint;
  result.normal = normalize(normal * float3(surface.w, surface.w, 1.0));
  result.orm = float3(lerp(1.0, occlusion, occlusion_strength), finish.g * surface.y, finish.b * surface.z);
  result.emission = emission * glow;
  result.translucency = base.rgb * passing * tint;
  result.margin = surface.x < 0.0 ? 1.0 : base.a * colour.a - max(surface.x + alpha_cutoff - 0.5, 0.002);
  return result;
}
