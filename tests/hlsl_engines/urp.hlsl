// A stand-in for URP's shader library: the names that our passes use, with the test's scene behind them.

#ifndef URP_STAND_IN
#define URP_STAND_IN
#include "scene.hlsl"

#if UNITY_REVERSED_Z
#define UNITY_NEAR_CLIP_VALUE 1.0
#else
#define UNITY_NEAR_CLIP_VALUE -1.0
#endif
#define TEXTURE2D(name) Texture2D name
#define SAMPLER(name) SamplerState name
#define SAMPLE_TEXTURE2D_LOD(map, state, uv, lod) map.SampleLevel(state, uv, lod)
#define UNITY_VERTEX_OUTPUT_STEREO
#define UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output)
#define UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input)
#define CBUFFER_START(name)
#define CBUFFER_END

// With instancing, the matrix is right only in a stage that was handed the instance and set it up.
#if defined(INSTANCING_ON)
static float InstanceKnown = 0.0;
#define UNITY_VERTEX_INPUT_INSTANCE_ID float3 instance : TEXCOORD7;
#define UNITY_SETUP_INSTANCE_ID(input) InstanceKnown = input.instance.x
#define UNITY_TRANSFER_INSTANCE_ID(input, output) output.instance = input.instance
#else
static float InstanceKnown = 1.0;
#define UNITY_VERTEX_INPUT_INSTANCE_ID
#define UNITY_SETUP_INSTANCE_ID(input)
#define UNITY_TRANSFER_INSTANCE_ID(input, output)
#endif

struct InputData {
  float3 positionWS, normalWS, viewDirectionWS, vertexLighting, bakedGI;
  float4 shadowCoord, shadowMask;
  float2 normalizedScreenSpaceUV;
};

struct SurfaceData {
  float3 albedo, normalTS, emission;
  float metallic, smoothness, occlusion, alpha;
};

struct Light {
  float3 direction, color;
  float shadowAttenuation;
};

float4x4 GetObjectToWorldMatrix() {
  return float4x4(ObjectRows[0], ObjectRows[1], ObjectRows[2], float4(0.0, 0.0, 0.0, 1.0)) * InstanceKnown;
}
float3 TransformObjectToWorld(float3 p) { return ToWorld(p, 1.0) * InstanceKnown; }
float4 TransformWorldToHClip(float3 p) {
  float4 clip = ToClip(p);
#if !UNITY_REVERSED_Z
  clip.z = clip.w - 2.0 * clip.z;
#endif
  return clip;
}
float3 GetCameraPositionWS() { return Eye; }
float3 GetViewForwardDir() { return Forward; }
bool IsPerspectiveProjection() { return Parallel < 0.5; }
float3 GetWorldSpaceNormalizeViewDir(float3 p) { return normalize(Eye - p); }
float2 GetNormalizedScreenSpaceUV(float4 pixel) { return pixel.xy; }
float4 TransformWorldToShadowCoord(float3 p) { return float4(p, 0.0); }
float3 ApplyShadowBias(float3 p, float3 normal, float3 toLight) { return p; }
float3 VertexLighting(float3 p, float3 normal) { return float3(0.0, 0.0, 0.0); }
float3 SampleSH(float3 normal) { return float3(0.2, 0.2, 0.2); }
float ComputeFogFactor(float z) { return 0.0; }
float3 MixFog(float3 colour, float factor) { return colour; }
float2 PackNormalOctQuadEncode(float3 n) { return n.xy; }
float3 PackFloat2To888(float2 v) { return float3(v, 0.0); }
void LODFadeCrossFade(float4 pixel) {}
Light GetMainLight(float4 shadowCoord) {
  Light light = {ToSun, float3(1.0, 1.0, 1.0), 1.0};
  return light;
}
float4 UniversalFragmentPBR(InputData place, SurfaceData s) {
  return float4(Shown(s.albedo, place.normalWS, float3(s.occlusion, 1.0 - s.smoothness, s.metallic), s.emission), 1.0);
}
#endif
