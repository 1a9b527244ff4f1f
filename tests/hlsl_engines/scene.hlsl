// What a test sets for one picture, and the one lighting model of both stand-ins and the mesh.

cbuffer Scene : register(b0) {
  float4 ObjectRows[3];
  float4 ClipRows[4];
  float3 Eye; float Parallel;
  float3 Forward; float Show;
  float3 ToSun; float TestQuality;
};

float3 ToWorld(float3 v, float w) {
  return float3(dot(ObjectRows[0], float4(v, w)), dot(ObjectRows[1], float4(v, w)), dot(ObjectRows[2], float4(v, w)));
}

float4 ToClip(float3 p) {
  float4 v = float4(p, 1.0);
  return float4(dot(ClipRows[0], v), dot(ClipRows[1], v), dot(ClipRows[2], v), dot(ClipRows[3], v));
}

float3 Shown(float3 albedo, float3 normal, float3 orm, float3 emission) {
  if (Show == 1.0) return normal;
  if (Show == 2.0) return orm;
  return albedo * (0.2 + saturate(dot(normal, ToSun))) + emission;
}
