// The truth: the source's own triangles, with flat normals.

#include "scene.hlsl"

struct Point {
  float4 clip : SV_Position;
  float3 world : TEXCOORD0;
  float3 albedo : TEXCOORD1;
  float3 orm : TEXCOORD2;
  float3 emission : TEXCOORD3;
};

Point Vertex(float3 position : POSITION, float3 albedo : TEXCOORD0, float3 orm : TEXCOORD1, float3 emission : TEXCOORD2) {
  Point p = {ToClip(ToWorld(position, 1.0)), ToWorld(position, 1.0), albedo, orm, emission};
  return p;
}

float4 Pixel(Point p, out float depth : SV_Depth) : SV_Target {
  float3 normal = normalize(cross(ddx(p.world), ddy(p.world)));
  normal *= sign(dot(normal, Parallel > 0.5 ? -Forward : Eye - p.world));
  depth = ToClip(p.world).z / ToClip(p.world).w;
  return float4(Ambient(p.albedo, normal, p.orm) + Sunny(p.albedo, normal) + p.emission * step(Show, 0.5), 1.0);
}
