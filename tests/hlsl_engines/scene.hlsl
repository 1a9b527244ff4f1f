// What a test sets for one picture, and the one lighting model of both stand-ins and the mesh.

cbuffer Scene : register(b0) {
  float4 ObjectRows[3];
  float4 ClipRows[4];
  float3 Eye; float Parallel;
  float3 Forward; float Show;
  float3 ToSun; float HasShadows;
  float4 SunRows[3];
  float4 Clock;  // seconds, and the width of a texel of the shadow map
  float4 Own;  // the instance's playback
  float4 Values[64];  // the material's
};

Texture2D SunDepth;
SamplerState SunDepthState;

float3 ToWorld(float3 v, float w) {
  return float3(dot(ObjectRows[0], float4(v, w)), dot(ObjectRows[1], float4(v, w)), dot(ObjectRows[2], float4(v, w)));
}

float4 ToClip(float3 p) {
  float4 v = float4(p, 1.0);
  return float4(dot(ClipRows[0], v), dot(ClipRows[1], v), dot(ClipRows[2], v), dot(ClipRows[3], v));
}

float Sunlit(float3 p) {
  float4 v = float4(p + ToSun * 2.0 * Clock.y, 1.0);
  float2 uv = float2(dot(SunRows[0], v), dot(SunRows[1], v)) * 0.5 + 0.5;
  float4 lit = step(SunDepth.Gather(SunDepthState, uv), dot(SunRows[2], v));
  return HasShadows > 0.5 ? dot(lit, float4(0.25, 0.25, 0.25, 0.25)) : 1.0;
}

float3 Ambient(float3 albedo, float3 normal, float3 orm) {
  if (Show == 1.0) return normal;
  if (Show == 2.0) return orm;
  return albedo * 0.2 * orm.x;
}

float3 Sunny(float3 albedo, float3 normal) {
  return albedo * saturate(dot(normal, ToSun)) * step(Show, 0.5);
}
