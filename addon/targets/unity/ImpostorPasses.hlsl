// The passes of Impostor.shader, written by Octaview. MIT licence: see LICENSE.txt.

#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
#if defined(LOD_FADE_CROSSFADE)
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/LODCrossFade.hlsl"
#endif
#include "ImpostorSampling.hlsl"

// The same in every pass, as the SRP Batcher requires.
CBUFFER_START(UnityPerMaterial)
float _Quality;
float _EmissionStrength;
CBUFFER_END

#if defined(_QUALITY_BEST)
#define OV_QUALITY 2.0
#elif defined(_QUALITY_BLEND)
#define OV_QUALITY 1.0
#else
#define OV_QUALITY 0.0
#endif

#if defined(OV_SHADOW_PASS)
#define OV_SHADOW 1.0
float3 _LightDirection;
float3 _LightPosition;
#else
#define OV_SHADOW 0.0
#endif

struct Attributes {
  float4 positionOS : POSITION;
  float2 corner : TEXCOORD0;
  UNITY_VERTEX_INPUT_INSTANCE_ID
};

struct Varyings {
  float4 positionCS : SV_POSITION;
  float3 onCard : TEXCOORD0;
  UNITY_VERTEX_INPUT_INSTANCE_ID
  UNITY_VERTEX_OUTPUT_STEREO
};

struct Fragment {
  OvHit hit;
  float3 positionWS;
  float4 positionCS;
  float depth;
};

OvPose Pose(float3 center) {
  float3x3 axes = (float3x3)GetObjectToWorldMatrix();
  OvPose pose;
  pose.x = mul(axes, float3(-OV_RADIUS, 0.0, 0.0));
  pose.y = mul(axes, float3(0.0, 0.0, -OV_RADIUS));
  pose.z = mul(axes, float3(0.0, OV_RADIUS, 0.0));
#if !defined(OV_SHADOW_PASS)
  pose.camera = GetCameraPositionWS() - center;
  pose.backward = -GetViewForwardDir();
  pose.parallel = IsPerspectiveProjection() ? 0.0 : 1.0;
#elif defined(_CASTING_PUNCTUAL_LIGHT_SHADOW)
  pose.camera = _LightPosition - center;
  pose.backward = normalize(pose.camera);
  pose.parallel = 0.0;
#else
  pose.camera = _LightDirection;
  pose.backward = _LightDirection;
  pose.parallel = 1.0;
#endif
  return pose;
}

Varyings CardVertex(Attributes input) {
  Varyings output = (Varyings)0;
  UNITY_SETUP_INSTANCE_ID(input);
  UNITY_TRANSFER_INSTANCE_ID(input, output);
  UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output);
  float3 center = TransformObjectToWorld(float3(-OV_CENTER.x, OV_CENTER.z, -OV_CENTER.y));
  output.onCard = ov_card(Pose(center), input.corner.x, 0.0);
  output.positionCS = TransformWorldToHClip(center + output.onCard);
#if defined(OV_SHADOW_PASS)
  // A caster in front of a cascade's near plane must not be clipped. Each pixel writes its own depth.
  output.positionCS.z = 0.5 * output.positionCS.w;
#endif
  return output;
}

// Discards the pixel where it shows nothing.
Fragment Trace(Varyings input) {
  UNITY_SETUP_INSTANCE_ID(input);
  UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
  float3 center = TransformObjectToWorld(float3(-OV_CENTER.x, OV_CENTER.z, -OV_CENTER.y));
  OvPose pose = Pose(center);
  Fragment result;
  result.hit = ov_shade(pose, input.onCard, ddx(input.onCard), ddy(input.onCard), OV_QUALITY, OV_SHADOW);
  clip(result.hit.margin);
#if defined(LOD_FADE_CROSSFADE)
  LODFadeCrossFade(input.positionCS);
#endif
  result.positionWS = center + result.hit.offset;
#if defined(OV_SHADOW_PASS)
  result.positionWS = ApplyShadowBias(result.positionWS, result.hit.normal, pose.backward);
#endif
  result.positionCS = TransformWorldToHClip(result.positionWS);
  float z = result.positionCS.z / result.positionCS.w;
#if UNITY_REVERSED_Z
  result.depth = saturate(z);
#else
  result.depth = saturate((z - UNITY_NEAR_CLIP_VALUE) / (1.0 - UNITY_NEAR_CLIP_VALUE));
#endif
  return result;
}

half4 ForwardFragment(Varyings input, out float depth : SV_Depth) : SV_Target {
  Fragment traced = Trace(input);
  OvHit hit = traced.hit;
  depth = traced.depth;

  InputData place = (InputData)0;
  place.positionWS = traced.positionWS;
  place.normalWS = hit.normal;
  place.viewDirectionWS = GetWorldSpaceNormalizeViewDir(traced.positionWS);
#if defined(MAIN_LIGHT_CALCULATE_SHADOWS)
  place.shadowCoord = TransformWorldToShadowCoord(traced.positionWS);
#endif
  place.vertexLighting = VertexLighting(traced.positionWS, hit.normal);
  place.bakedGI = SampleSH(hit.normal);
  place.normalizedScreenSpaceUV = GetNormalizedScreenSpaceUV(input.positionCS);
  place.shadowMask = half4(1.0, 1.0, 1.0, 1.0);

  SurfaceData surface = (SurfaceData)0;
  surface.albedo = hit.albedo;
  surface.occlusion = hit.orm.x;
  surface.smoothness = 1.0 - hit.orm.y;
  surface.metallic = hit.orm.z;
  surface.emission = hit.emission * _EmissionStrength;
  surface.normalTS = half3(0.0, 0.0, 1.0);
  surface.alpha = 1.0;

  // URP's lighting has no translucency of its own.
  Light sun = GetMainLight(place.shadowCoord);
  half3 passing = hit.translucency * sun.color * sun.shadowAttenuation * saturate(-dot(hit.normal, sun.direction));
  half3 colour = UniversalFragmentPBR(place, surface).rgb + passing;
  return half4(MixFog(colour, ComputeFogFactor(traced.positionCS.z)), 1.0);
}

float4 DepthFragment(Varyings input, out float depth : SV_Depth) : SV_Target {
  depth = Trace(input).depth;
  return float4(depth, 0.0, 0.0, 0.0);
}

half4 DepthNormalsFragment(Varyings input, out float depth : SV_Depth) : SV_Target {
  Fragment traced = Trace(input);
  depth = traced.depth;
#if defined(_GBUFFER_NORMALS_OCT)
  return half4(PackFloat2To888(saturate(PackNormalOctQuadEncode(traced.hit.normal) * 0.5 + 0.5)), 0.0);
#else
  return half4(traced.hit.normal, 0.0);
#endif
}
