// The code of a Custom node, written by Octaview. MIT licence: see LICENSE.txt.

$types
struct Octaview {
$members};

Octaview ov;

// AxisX, AxisY and AxisZ are the instance's axes in the world, as long as the impostor's radius.
// A shadow pass has the light's view axes but the camera's position, so its rays count as parallel.
OvPose pose;
pose.x = AxisX;
pose.y = -AxisY;
pose.z = AxisZ;
pose.camera = ToCamera;
pose.backward = normalize(Backward);
pose.parallel = max(InShadowPass, step(1.0, ResolvedView.ViewToClip[3][3]));

