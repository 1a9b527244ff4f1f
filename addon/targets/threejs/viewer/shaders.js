// The page's GLSL. The world has Y up, and the first impostor's pivot at its origin.

const head = `#version 300 es
precision highp float;
uniform mat4 view, projection;
uniform vec3 sun, sky;
uniform float groundLevel, groundRadius, shadow;

vec4 onScreen(vec3 linear) {
  return vec4(pow(linear, vec3(1.0 / 2.2)), 1.0);
}

// A disc that fades into the sky.
vec4 groundColour(vec2 place, float sunlit) {
  vec4 colour = onScreen(vec3(0.31, 0.29, 0.25) * (0.42 + sunlit * max(sun.y, 0.0)));
  return mix(colour, vec4(sky, 1.0), smoothstep(0.7, 1.0, length(place) / groundRadius));
}
`;

const groundVertex = `
out vec2 onGround;
void main() {
  onGround = (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * groundRadius;
  gl_Position = projection * view * vec4(onGround.x, groundLevel, onGround.y, 1.0);
}`;

const groundFragment = `
in vec2 onGround;
out vec4 colour;
void main() {
  colour = groundColour(onGround, 1.0);
}`;

// A shadow is the card as the sun sees it, laid on the ground.
const posed = `
OvPose posed(mat4 modelView) {
  OvPose pose = ov_pose(modelView, shadow > 0.5);
  pose.backward = mat3(view) * sun;
  return pose;
}
`;

// Instances stand on a sunflower's spiral, each with its own turn and size. The first is as it was baked.
const vertex = `
flat out mat4 modelView;
flat out vec2 shift;
out vec3 offset;
out vec2 onGround;
uniform float clip, seconds;
void main() {
  float n = float(gl_InstanceID), turn = n * 2.399963, size = 1.0 + 0.25 * sin(n * 12.9898);
  vec2 along = vec2(cos(turn), sin(turn)), place = along * sqrt(n) * OV_RADIUS * 1.1;
  modelView = view * mat4(along.x * size, 0, along.y * size, 0, 0, size, 0, 0,
                          -along.y * size, 0, along.x * size, 0, place.x, groundLevel * (1.0 - size), place.y, 1);
  OvPose pose = posed(modelView);
  shift = ov_pose_shift(vec3(clip, 1.0, 0.0), 0.0, vec3(0.0, 0.0, fract(n * 0.618)), place, seconds);
  offset = ov_card(pose, float(gl_VertexID), 0.0);
  vec3 world = (offset - pose.camera - view[3].xyz) * mat3(view);
  float fall = shadow > 0.5 ? (world.y - groundLevel) / sun.y : 0.0;
  onGround = world.xz - sun.xz * fall;
  gl_Position = projection * vec4(offset - pose.camera - pose.backward * fall, 1.0);
}`;

const fragment = `
uniform float quality;
flat in mat4 modelView;
flat in vec2 shift;
in vec3 offset;
in vec2 onGround;
out vec4 colour;

vec3 lit(OvPose pose, OvHit hit) {
  vec3 light = mat3(view) * sun, halfway = normalize(light + normalize(pose.camera - hit.offset));
  float facing = dot(hit.normal, light), rough = max(pow(hit.orm.g, 4.0), 0.002);
  float lobe = rough / (4.0 * pow(pow(max(dot(hit.normal, halfway), 0.0), 2.0) * (rough - 1.0) + 1.0, 2.0));
  vec3 reflected = hit.albedo * (1.0 - hit.orm.b) + mix(vec3(0.04), hit.albedo, hit.orm.b) * lobe;
  float ambient = (0.3 + 0.12 * dot(hit.normal, view[1].xyz)) * hit.orm.r;
  vec3 sunlit = reflected * max(facing, 0.0) + hit.translucency * max(-facing, 0.0);
  return sunlit * ov_unshadowed(pose, hit, light) + hit.albedo * ambient + hit.emission * OV_EMISSION_STRENGTH;
}

void main() {
  ovShift = shift;
  OvPose pose = posed(modelView);
  OvHit hit = ov_shade(pose, offset, dFdx(offset), dFdy(offset), quality, shadow);
  bool isBuried = dot(hit.offset - pose.camera - view[3].xyz, view[1].xyz) < groundLevel - 0.05 * OV_RADIUS;
  if (hit.margin < 0.0 || shadow > 0.5 && isBuried) discard;
  vec4 clip = projection * vec4(hit.offset - pose.camera, 1.0);
  gl_FragDepth = 0.5 * clip.z / clip.w + 0.5;
  colour = shadow > 0.5 ? groundColour(onGround, 0.0) : onScreen(lit(pose, hit));
}`;
