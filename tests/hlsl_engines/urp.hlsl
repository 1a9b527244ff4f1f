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
#define SAMPLE_TEXTURE2D(map, state, uv) map.Sample(state, uv)
#define FRONT_FACE_TYPE bool
#define FRONT_FACE_SEMANTIC SV_IsFrontFace
#define IS_FRONT_VFACE(face, front, back) (face ? front : back)
#define LIGHT_LOOP_BEGIN(count) for (uint lightIndex = 0; lightIndex < count; lightIndex++) {
#define LIGHT_LOOP_END }
#define _Time Clock.xxxx
#define UNITY_INSTANCING_BUFFER_START(name)
#define UNITY_INSTANCING_BUFFER_END(name)
#define UNITY_DEFINE_INSTANCED_PROP(kind, name) static kind name = Own;
#define UNITY_ACCESS_INSTANCED_PROP(buffer, name) name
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
  float3 positionWS, normalWS, viewDirectionWS;
  float4 shadowCoord, shadowMask;
  float2 normalizedScreenSpaceUV;
};

struct SurfaceData {
  float3 albedo;
  float metallic, smoothness, occlusion, alpha;
};

struct Light {
  float3 direction, color;
  float shadowAttenuation, distanceAttenuation;
};

struct BRDFData { float3 albedo, orm; };
struct AmbientOcclusionFactor { float indirectAmbientOcclusion; };
struct VertexPositionInputs { float3 positionWS; float4 positionCS; };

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
float3 ApplyShadowBias(float3 p, float3 normal, float3 toLight) { return p; }
float3 SampleSH(float3 normal) { return float3(0.2, 0.2, 0.2); }
float ComputeFogFactor(float z) { return 0.0; }
float3 MixFog(float3 colour, float factor) { return colour; }
float2 PackNormalOctQuadEncode(float3 n) { return n.xy; }
float3 PackFloat2To888(float2 v) { return float3(v, 0.0); }
float3 TransformObjectToWorldDir(float3 v) { return normalize(ToWorld(v, 0.0)); }
float3 TransformObjectToWorldNormal(float3 v) { return normalize(ToWorld(v, 0.0)); }
float GetOddNegativeScale() { return 1.0; }
float3 UnpackNormal(float4 texel) { return texel.xyz * 2.0 - 1.0; }
void LODFadeCrossFade(float4 pixel) { clip(frac(pixel.x * 0.5) - 0.5); }

// As in URP 14.0.10 and 17.0.3, only one of these two knows of Screen Space Shadows.
float4 TransformWorldToShadowCoord(float3 p) { return float4(p, 0.0); }
#if defined(_MAIN_LIGHT_SHADOWS_SCREEN)
float4 GetShadowCoord(VertexPositionInputs place) { return place.positionCS; }
float Shadow(InputData place) {
  return distance(place.shadowCoord, TransformWorldToHClip(place.positionWS)) < 0.001 ? Sunlit(place.positionWS) : 0.0;
}
#else
float4 GetShadowCoord(VertexPositionInputs place) { return TransformWorldToShadowCoord(place.positionWS); }
float Shadow(InputData place) { return Sunlit(place.shadowCoord.xyz); }
#endif
float GetMainLightShadowFade(float3 p) { return 1.0 - HasShadows; }

Light GetMainLight(InputData place, float4 mask, AmbientOcclusionFactor occlusion) {
  Light light = {ToSun, float3(1.0, 1.0, 1.0), Shadow(place), 1.0};
  return light;
}
uint GetAdditionalLightsCount() { return 0; }
Light GetAdditionalLight(uint index, InputData place, float4 mask, AmbientOcclusionFactor occlusion) { return (Light)0; }
void InitializeBRDFData(SurfaceData s, out BRDFData brdf) {
  brdf.albedo = s.albedo;
  brdf.orm = float3(s.occlusion, 1.0 - s.smoothness, s.metallic);
}
AmbientOcclusionFactor CreateAmbientOcclusionFactor(InputData place, SurfaceData s) {
  AmbientOcclusionFactor factor = {s.occlusion};
  return factor;
}
float3 GlobalIllumination(BRDFData brdf, BRDFData coat, float coated, float3 baked, float occlusion, float3 p,
                          float3 normal, float3 view, float2 screen) {
  return Ambient(brdf.albedo, normal, float3(occlusion, brdf.orm.yz));
}
float3 LightingPhysicallyBased(BRDFData brdf, Light light, float3 normal, float3 view) {
  return Sunny(brdf.albedo, normal) * light.shadowAttenuation;
}
#endif
