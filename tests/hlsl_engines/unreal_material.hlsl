// A stand-in for Unreal's material template. `$$` names are filled in from the graph that the script built.

#include "scene.hlsl"

struct ViewState { float4x4 ViewToClip; };
static ViewState ResolvedView;

struct Interpolants {
  float4 clip : SV_Position;
  float3 world : TEXCOORD0;
  float3 custom : TEXCOORD1;
};

$declarations

Interpolants Vertex(float3 position : POSITION, float3 uv : TEXCOORD0) {
  ResolvedView.ViewToClip[3][3] = Parallel;
  float3 AtRest = ToWorld(position, 1.0);
  $vertex
  Interpolants result = {ToClip(AtRest + $WorldPositionOffset), AtRest + $WorldPositionOffset, $interpolated};
  return result;
}

float4 Pixel(Interpolants input, out float depth : SV_Depth) : SV_Target {
  ResolvedView.ViewToClip[3][3] = Parallel;
  $pixel
  clip($OpacityMask - $clip_value);
  float4 pushed = ToClip(input.world + Forward * (SHADOW_PASS ? 0.0 : max($PixelDepthOffset, 0.0)));
  depth = pushed.z / pushed.w;
  return float4(Shown($BaseColor, $Normal, float3($AmbientOcclusion, $Roughness, $Metallic), $EmissiveColor), 1.0);
}
