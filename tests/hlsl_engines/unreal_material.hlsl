// A stand-in for Unreal's material template. `$$` names are filled in from the graph that the script built.

#include "scene.hlsl"

struct ViewState {
  float4x4 ViewToClip;
  float3 DirectionalLightDirection;
};
static ViewState ResolvedView;

struct Interpolants {
  float4 clip : SV_Position;
  float3 world : TEXCOORD0;
  float3 custom : TEXCOORD1;
  float2 uv : TEXCOORD2;
  float3 normal : TEXCOORD3;
  float4 paint : TEXCOORD4;
};

$declarations

Interpolants Vertex(float3 position : POSITION, float2 uv : TEXCOORD0, float3 normal : NORMAL, float4 paint : COLOR) {
  ResolvedView.ViewToClip[3][3] = Parallel;
  float3 AtRest = ToWorld(position, 1.0);
  $vertex
  float3 moved = AtRest + $WorldPositionOffset;
  Interpolants result = {ToClip(moved), moved, $interpolated, uv, ToWorld(normal, 0.0), paint};
  return result;
}

float4 Pixel(Interpolants input, bool front : SV_IsFrontFace, out float depth : SV_Depth) : SV_Target {
  ResolvedView.ViewToClip[3][3] = Parallel;
  ResolvedView.DirectionalLightDirection = ToSun * step(Show, 0.5);
  float2 uv = input.uv;
  $pixel
  clip($OpacityMask - $clip_value);
  // Lights find a pixel on its ray, at the depth that it wrote.
  float3 ray = Parallel > 0.5 ? Forward : (input.world - Eye) / dot(input.world - Eye, Forward);
  float3 world = input.world + ray * (SHADOW_PASS ? 0.0 : max($PixelDepthOffset, 0.0));
  depth = ToClip(world).z / ToClip(world).w;
  float3 shown = Ambient($BaseColor, normalize($Normal), float3($AmbientOcclusion, $Roughness, $Metallic));
  return float4(shown + Sunny($BaseColor, normalize($Normal)) * Sunlit(world) + $EmissiveColor, 1.0);
}
