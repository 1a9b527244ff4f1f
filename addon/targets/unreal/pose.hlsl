
// AxisX, AxisY and AxisZ are the instance's axes in the world. Positions are counted from its pivot.
// A shadow pass has the light's view axes but the camera's position, so its rays count as parallel.
OvPose pose;
pose.x = (AxisX + lean * AxisX.z) * OV_RADIUS;
pose.y = (AxisY + lean * AxisY.z) * -OV_RADIUS;
pose.z = (AxisZ + lean * AxisZ.z) * OV_RADIUS;
float3 center = ov.ov_from_unit(pose, OV_CENTER / OV_RADIUS);
pose.camera = ToCamera - center;
pose.backward = normalize(Backward);
pose.parallel = max(InShadowPass, step(1.0, ResolvedView.ViewToClip[3][3]));
float is_second_layer = step(7.5, Corner.x);

