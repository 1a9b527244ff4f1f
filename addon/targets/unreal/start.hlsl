// The code of a Custom node, written by Octaview. MIT licence: see LICENSE.txt.

$types
struct Octaview {
$members};

Octaview ov;
float2 ground = Pivot.xy * float2(0.01, -0.01);
float3 lean = float3(ov.ov_lean(Sway, ground, Seconds) * float2(1.0, -1.0), 0.0);
