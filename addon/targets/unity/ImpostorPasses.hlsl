// The passes of Impostor.shader, written by Octaview. MIT licence: see LICENSE.txt.
// With _OV_MESH they draw a near mesh, and otherwise an impostor's card.

// These need no variants: URP asks each light how soft its shadows are, and its probe atlas comes with blending.
#define _SHADOWS_SOFT 1
#if defined(_REFLECTION_PROBE_ATLAS)
#define _REFLECTION_PROBE_BLENDING 1
#endif

#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
#if defined(LOD_FADE_CROSSFADE)
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/LODCrossFade.hlsl"
#endif

// The same in every pass, as the SRP Batcher requires.
CBUFFER_START(UnityPerMaterial)
$uniforms
CBUFFER_END

// An instance's own clip, speed less 1, and phase. A MaterialPropertyBlock sets it.
UNITY_INSTANCING_BUFFER_START(OvInstance)
UNITY_DEFINE_INSTANCED_PROP(float4, _Playback)
UNITY_INSTANCING_BUFFER_END(OvInstance)

#include "ImpostorSampling.hlsl"

#if defined(OV_SHADOW_PASS)
#define OV_SHADOW 1.0
float3 _LightDirection;
float3 _LightPosition;
#else
#define OV_SHADOW 0.0
#endif

struct Attributes {
  float4 positionOS : POSITION;
  float2 uv : TEXCOORD0;  // a card has its corner's number here
#if defined(_OV_MESH)
  float3 normalOS : NORMAL;
  float4 tangentOS : TANGENT;
  float4 colour : COLOR;
#endif
  UNITY_VERTEX_INPUT_INSTANCE_ID
};

struct Varyings {
  float4 positionCS : SV_POSITION;
  float3 fromCenter : TEXCOORD0;
#if defined(_OV_MESH)
  float2 uv : TEXCOORD1;
  float3 normalWS : TEXCOORD2;
  float4 tangentWS : TEXCOORD3;
  float4 colour : TEXCOORD4;
#endif
  UNITY_VERTEX_INPUT_INSTANCE_ID
  UNITY_VERTEX_OUTPUT_STEREO
};

struct Fragment {
  OvPose pose;
  OvHit hit;
  float3 positionWS;
  float4 positionCS;
  float depth;
};

// Only a card writes its own depth, which costs the early depth test.
#if defined(_OV_MESH)
#define OV_FRAGMENT_PARAMETERS Varyings input, FRONT_FACE_TYPE face : FRONT_FACE_SEMANTIC
#define OV_TRACE Fragment traced = Trace(input, IS_FRONT_VFACE(face, 1.0, -1.0))
#else
#define OV_FRAGMENT_PARAMETERS Varyings input, out float depth : SV_Depth
#define OV_TRACE Fragment traced = Trace(input, 1.0); depth = traced.depth
#endif

float3 Pivot() {
  return TransformObjectToWorld(float3(0.0, 0.0, 0.0));
}

// Blender's (x, y, z) is (-x, z, -y) here.
float2 Ground() {
  return -Pivot().xz;
}

// From the pivot to a point of the object, in the world and in the wind.
float3 Swayed(float3 positionOS) {
  float3 offset = mul((float3x3)GetObjectToWorldMatrix(), positionOS);
  float2 lean = ov_lean(_Sway, Ground(), _Time.y);
  return offset - float3(lean.x, 0.0, lean.y) * offset.y;
}

float3 Center() {
  return Pivot() + Swayed(float3(-OV_CENTER.x, OV_CENTER.z, -OV_CENTER.y));
}

OvPose Pose(float3 center) {
  OvPose pose;
  pose.x = Swayed(float3(-OV_RADIUS, 0.0, 0.0));
  pose.y = Swayed(float3(0.0, 0.0, -OV_RADIUS));
  pose.z = Swayed(float3(0.0, OV_RADIUS, 0.0));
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

Varyings Vertex(Attributes input) {
  Varyings output = (Varyings)0;
  UNITY_SETUP_INSTANCE_ID(input);
  UNITY_TRANSFER_INSTANCE_ID(input, output);
  UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output);
  float3 center = Center();
#if defined(_OV_MESH)
  float3 positionWS = Pivot() + Swayed(input.positionOS.xyz);
  output.fromCenter = positionWS - center;
  output.uv = input.uv;
  output.normalWS = TransformObjectToWorldNormal(input.normalOS);
  output.tangentWS = float4(TransformObjectToWorldDir(input.tangentOS.xyz), input.tangentOS.w * GetOddNegativeScale());
  output.colour = input.colour;
#if defined(OV_SHADOW_PASS)
  output.positionCS = TransformWorldToHClip(ApplyShadowBias(positionWS, output.normalWS, Pose(center).backward));
  // A caster in front of a cascade's near plane must not be clipped.
#if UNITY_REVERSED_Z
  output.positionCS.z = min(output.positionCS.z, UNITY_NEAR_CLIP_VALUE * output.positionCS.w);
#else
  output.positionCS.z = max(output.positionCS.z, UNITY_NEAR_CLIP_VALUE * output.positionCS.w);
#endif
#else
  output.positionCS = TransformWorldToHClip(positionWS);
#endif
#else
  output.fromCenter = ov_card(Pose(center), input.uv.x, 0.0);
  output.positionCS = TransformWorldToHClip(center + output.fromCenter);
#if defined(OV_SHADOW_PASS)
  output.positionCS.z = 0.5 * output.positionCS.w;  // never clipped, as each pixel writes its own depth
#endif
#endif
  return output;
}

#if defined(_OV_MESH)
OvHit MeshHit(Varyings input, float side, float3 tint) {
  OvMeshPixel pixel = ov_mesh_pixel(
      _OvMeshColour, _OvMeshSurface, _OvMeshGlow.rgb, _OvMeshPassing.rgb,
      SAMPLE_TEXTURE2D(_OvMeshAlbedo, sampler_OvMeshAlbedo, input.uv) * input.colour,
      SAMPLE_TEXTURE2D(_OvMeshFinish, sampler_OvMeshFinish, input.uv).rgb,
      SAMPLE_TEXTURE2D(_OvMeshOcclusion, sampler_OvMeshOcclusion, input.uv).r,
      UnpackNormal(SAMPLE_TEXTURE2D(_OvMeshNormal, sampler_OvMeshNormal, input.uv)),
      SAMPLE_TEXTURE2D(_OvMeshEmission, sampler_OvMeshEmission, input.uv).rgb,
      tint, _OcclusionStrength, _AlphaCutoff);
  float3 bitangent = cross(input.normalWS, input.tangentWS.xyz) * input.tangentWS.w;
  OvHit hit = (OvHit)0;
  hit.albedo = pixel.albedo;
  hit.normal = side * normalize(mul(pixel.normal, float3x3(input.tangentWS.xyz, bitangent, input.normalWS)));
  hit.flatness = 1.0;
  hit.orm = pixel.orm;
  hit.emission = pixel.emission;
  hit.translucency = pixel.translucency;
  hit.offset = input.fromCenter;
  hit.margin = pixel.margin;
  return hit;
}
#endif

// Discards the pixel where it shows nothing. `side` is -1 on the back of a mesh's face.
Fragment Trace(Varyings input, float side) {
  UNITY_SETUP_INSTANCE_ID(input);
  UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
  float3 center = Center();
  float3 tint = ov_colour(_Tint.rgb, _Brightness, _Variation, Ground());
  Fragment result;
  result.pose = Pose(center);
#if defined(_OV_MESH)
  result.hit = MeshHit(input, side, tint);
#else
  if (OV_POSE_STEP.x > 0.0) {
    float3 own = UNITY_ACCESS_INSTANCED_PROP(OvInstance, _Playback).xyz;
    ov_shift = ov_pose_shift(float3(_Clip, _Speed, _Phase), _Stagger, own, Ground(), _Time.y);
  }
  OvHit hit = ov_shade(result.pose, input.fromCenter, ddx(input.fromCenter), ddy(input.fromCenter), _Quality, OV_SHADOW);
  result.hit = ov_adjusted(hit, tint, _OcclusionStrength, _AlphaCutoff);
#endif
  clip(result.hit.margin);
#if defined(LOD_FADE_CROSSFADE)
  LODFadeCrossFade(input.positionCS);
#endif
  result.positionWS = center + result.hit.offset;
#if defined(OV_SHADOW_PASS)
  result.positionWS = ApplyShadowBias(result.positionWS, result.hit.normal, result.pose.backward);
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

// Where URP's shadows end, the atlas takes over as a shadow map, on the mesh and the impostor alike.
Light Sun(Fragment traced, InputData inputData, AmbientOcclusionFactor occlusion) {
  Light sun = GetMainLight(inputData, inputData.shadowMask, occlusion);
#if defined(MAIN_LIGHT_CALCULATE_SHADOWS)
  float unmapped = _SelfShadow * GetMainLightShadowFade(traced.positionWS);
#else
  float unmapped = _SelfShadow;
#endif
  if (unmapped > 0.0) {
    float shadowed = 1.0 - ov_unshadowed(traced.pose, traced.hit, sun.direction);
    sun.shadowAttenuation = saturate(sun.shadowAttenuation - unmapped * shadowed);
  }
  return sun;
}

// URP's lighting has neither translucency nor the many normals of one pixel.
half3 Direct(Light light, OvHit hit, BRDFData brdf, half3 view) {
#if defined(_LIGHT_LAYERS)
  light.color *= IsMatchingLightLayer(light.layerMask, GetMeshRenderingLayer()) ? 1.0 : 0.0;
#endif
  half3 normal = ov_dappled_normal(hit.normal, hit.flatness, hit.grain, view, light.direction);
  half3 passing = hit.translucency * ov_mean_cosine(-hit.normal, hit.flatness, view, light.direction);
  return LightingPhysicallyBased(brdf, light, normal, view) +
         passing * light.color * light.distanceAttenuation * light.shadowAttenuation;
}

half4 ForwardFragment(OV_FRAGMENT_PARAMETERS) : SV_Target {
  OV_TRACE;
  OvHit hit = traced.hit;

  InputData inputData = (InputData)0;  // URP's light loop knows it by this name
  inputData.positionWS = traced.positionWS;
  inputData.normalWS = hit.normal;
  inputData.viewDirectionWS = GetWorldSpaceNormalizeViewDir(traced.positionWS);
  inputData.normalizedScreenSpaceUV = GetNormalizedScreenSpaceUV(input.positionCS);
  inputData.shadowMask = half4(1.0, 1.0, 1.0, 1.0);
  // Unlike TransformWorldToShadowCoord, this knows of Screen Space Shadows in every version.
  VertexPositionInputs place = (VertexPositionInputs)0;
  place.positionWS = traced.positionWS;
  place.positionCS = traced.positionCS;
  inputData.shadowCoord = GetShadowCoord(place);

  SurfaceData surface = (SurfaceData)0;
  surface.albedo = hit.albedo;
  surface.occlusion = hit.orm.x;
  surface.smoothness = 1.0 - hit.orm.y;
  surface.metallic = hit.orm.z;
  surface.alpha = 1.0;
  BRDFData brdf;
  InitializeBRDFData(surface, brdf);
  AmbientOcclusionFactor occlusion = CreateAmbientOcclusionFactor(inputData, surface);

  half3 view = inputData.viewDirectionWS;
  half3 colour = hit.emission * OV_EMISSION_STRENGTH * _EmissionStrength;
  colour += GlobalIllumination(brdf, (BRDFData)0, 0.0, SampleSH(hit.normal), occlusion.indirectAmbientOcclusion,
                               traced.positionWS, hit.normal, view, inputData.normalizedScreenSpaceUV);
  colour += Direct(Sun(traced, inputData, occlusion), hit, brdf, view);
#if defined(_FORWARD_PLUS) || defined(_CLUSTER_LIGHT_LOOP)
  [loop] for (uint index = 0; index < min(URP_FP_DIRECTIONAL_LIGHTS_COUNT, MAX_VISIBLE_LIGHTS); index++) {
    colour += Direct(GetAdditionalLight(index, inputData, inputData.shadowMask, occlusion), hit, brdf, view);
  }
#endif
  uint lightCount = GetAdditionalLightsCount();
  LIGHT_LOOP_BEGIN(lightCount)
    colour += Direct(GetAdditionalLight(lightIndex, inputData, inputData.shadowMask, occlusion), hit, brdf, view);
  LIGHT_LOOP_END
  return half4(MixFog(colour, ComputeFogFactor(traced.positionCS.z)), 1.0);
}

float4 DepthFragment(OV_FRAGMENT_PARAMETERS) : SV_Target {
  OV_TRACE;
  return float4(traced.depth, 0.0, 0.0, 0.0);
}

half4 DepthNormalsFragment(OV_FRAGMENT_PARAMETERS) : SV_Target {
  OV_TRACE;
#if defined(_GBUFFER_NORMALS_OCT)
  return half4(PackFloat2To888(saturate(PackNormalOctQuadEncode(traced.hit.normal) * 0.5 + 0.5)), 0.0);
#else
  return half4(traced.hit.normal, 0.0);
#endif
}
