import { GROUND_TEXTURE_GLSL, LANDSCAPE_GLSL } from 'nearlands/gpu'
import { SEA_SCALE, SNOW_LINE, TREE_LINE } from '../../land/land.js'
import { SUN } from '../../land/paint.js'
import type { Source } from './common.js'
import { COMMON, PAINT } from './common.js'

/** The nodes without soil come first, and are drawn much faster by a shader that does not read it. */
const WITH_SOIL = `
#define SOIL
#define NEARLANDS_INSTANCE (gl_InstanceID + int(uFirst))
`

const groundWith = (defines: string): Source => ({
  vertex: /* glsl */ `${COMMON}${defines}
uniform float uFirst;
${LANDSCAPE_GLSL.vertex}
in vec3 aPosition;
out vec3 vPlace;
out vec3 vFacts;
out vec4 vHaze;
void main() {
  NearlandsGround ground = nearlandsGround(aPosition);
  float height = ground.position.z;
  vPlace = uOrigin + ground.position;
  float facing = clamp(dot(ground.normal, vec3(${SUN.x}, ${SUN.y}, ${SUN.z})) * 1.45 - 0.06, 0.0, 1.0);
  vFacts = vec3(height < 0.0 ? height / ${SEA_SCALE} : height, facing, (1.0 - ground.normal.z) * 2.0);
  vHaze = vec4(skyAlong(normalize(vPlace)), hazeAt(vPlace));
  gl_Position = uMatrix * vec4(vPlace, 1.0);
}`,
  fragment: /* glsl */ `${COMMON}${defines}${PAINT}${GROUND_TEXTURE_GLSL}
uniform sampler2D uGrain;
uniform highp sampler2DArray uSoilTexels;
uniform highp sampler2D uSoilTable;
in vec3 vPlace;
in vec3 vFacts;
in vec4 vHaze;
out vec4 colour;

float beyond(float edge, float width, float value) {
  return clamp((value - edge) / width + 0.5, 0.0, 1.0);
}
void main() {
  vec3 world = vPlace + uEye;
  vec4 paint = paintAt(vPlace.xy);
#ifdef SOIL
  vec4 soil = nearlandsTexture(uSoilTexels, uSoilTable, vPlace.xy - uSoilOrigin.xy);
#else
  const vec4 soil = vec4(0.0);
#endif
  float steep = min(vFacts.z, 1.0);
  float shore = vFacts.x / (abs(vFacts.x) + 5.0);
  // Far away the grain would repeat and shimmer.
  vec4 broad = (textureLod(uGrain, world.xy / 256.0, 0.0) - 0.5) * min(gl_FragCoord.w * 1500.0, 1.0);
  // On the water the fine grain drifts, as ripples.
  vec2 drift = shore < 0.0 ? vec2(uTime * 0.012, world.y / 16.0 + sin(uTime * 0.7) * 0.008) : vec2(0.0);
  vec4 fine = textureLod(uGrain, world.xy / 32.0 + drift, 0.0) - 0.5;
  fine *= clamp(1.25 - 1.0 / (gl_FragCoord.w * 300.0), 0.0, 1.0);
  float rough = broad.a * 0.6 + broad.b * 0.6 + fine.b * 0.3;

  vec3 ground;
  float sun = mix(paint.r * vFacts.y, paint.b, 0.4);
  if (shore < 0.0 && soil.g < 0.2) {
    ground = mix(mix(SHALLOWS, WATER, beyond(0.3, 0.5, -shore)), DEEP, beyond(0.72, 0.3, -shore + broad.g * 0.06));
    ground = mix(SAND, ground, beyond(-0.04, 0.3, -shore));
    ground += beyond(0.2, 0.04, fine.b + broad.b * 0.25) * 0.07;
    float surf = beyond(0.8, 0.2, sin(shore * 42.0 - uTime * 1.3 + broad.a * 7.0)) * beyond(-0.13, 0.22, shore + fine.g * 0.2);
    ground = mix(ground, SNOW, max(surf * 0.7, beyond(-0.016, 0.012, shore + fine.b * 0.025)));
    sun = 0.45 + paint.r * 0.45;
  } else {
    float mottle = beyond(0.0, 0.05, fine.g + broad.b * 0.7) * 0.2 + beyond(0.1, 0.05, fine.a * 0.6 + fine.r) * 0.12;
    ground = mix(GRASS, MEADOW, clamp(0.35 + broad.r * 1.1 + mottle, 0.0, 1.0));
    ground = mix(ground, STRAW, beyond(${TREE_LINE}.0, 170.0, world.z + broad.g * 110.0) * 0.7 + beyond(0.2, 0.2, broad.g + fine.g * 0.3) * 0.25);
    ground = mix(ground, LEAF * (0.92 + mottle * 0.4), beyond(0.5, 0.8, paint.g + rough * 0.3) * 0.85);
    vec3 sand = SAND * (0.96 + mottle * 0.2 - beyond(-0.06, 0.04, -shore + fine.g * 0.04) * 0.08);
    ground = mix(sand, ground, beyond(0.22, 0.014, shore + rough * 0.1 + fine.a * 0.02));
    vec3 rock = mix(STONE, SLATE, clamp(steep * 0.8 + rough * 0.7 - 0.15 + mottle * 0.5, 0.0, 1.0));
    float bare = beyond(0.56, 0.05, steep + rough * 0.16 + beyond(${TREE_LINE + 25}.0, 90.0, world.z) * 0.52);
    bare = max(bare, beyond(0.5, 0.1, soil.b + rough * 0.5));
    if (bare > 0.0) {
      // Seen from above, the grain is stretched down a face. This reads it from the side, as ledges and cracks.
      vec2 face = vec2(world.x + world.y * 0.5, world.z * 2.0 + broad.b * 14.0);
      vec4 crag = (textureLod(uGrain, face / 64.0, 0.0) - 0.5) * min(gl_FragCoord.w * 700.0, 1.0);
      float ledge = fract(face.y / 7.0 + crag.g * 1.6);
      rock = mix(rock, mix(STONE, SAND, 0.45), 0.35 + beyond(0.0, 0.03, crag.b) * 0.35);
      rock *= 1.12 - (ledge * 0.22 + beyond(0.88, 0.05, 1.0 - ledge) * 0.3) * min(gl_FragCoord.w * 300.0, 1.0);
      rock *= 0.75 + 0.25 * beyond(0.02, 0.02, abs(crag.a + crag.g * 0.4) + 0.04 - min(gl_FragCoord.w * 6.0, 0.04));
      sun = mix(sun, 0.62, bare * 0.35);
    }
    ground = mix(ground, rock, bare);
    ground = mix(ground, mix(SNOW, HAZE, 0.15 + mottle * 1.6) * 0.96, beyond(${SNOW_LINE}.0, 4.0, world.z + rough * 36.0 - (steep - 0.5) * 110.0));
#ifdef SOIL
    ground = mix(ground, mix(SAND, WOOD, 0.42 + mottle * 0.7), beyond(0.5, 0.12, soil.r + fine.a * 0.6 + fine.b * 0.3) * 0.92);
    // A pit is one sample deep, so its own slopes would show six flat sides. Its paint is round.
    float pit = beyond(0.14, 0.04, soil.g + fine.a * 0.1);
    ground = mix(ground, mix(WOOD * 1.25, BARK * 0.8, soil.g * soil.g + mottle * 0.9), pit);
    sun = mix(sun, paint.b * (1.0 - soil.g * soil.g * 0.6), pit);
#endif
  }
  colour = vec4(mix(ground * lightOf(sun, vPlace), vHaze.rgb, vHaze.a), 1.0);
}`,
})

export const GROUND: Source = groundWith('')
export const SOIL: Source = groundWith(WITH_SOIL)

/** For the inspector: each node's border, and from red to blue how far each point has morphed to its own height. */
export const NODES: Source = {
  vertex: /* glsl */ `${COMMON}${LANDSCAPE_GLSL.vertex}
in vec3 aPosition;
out vec3 vNode;
void main() {
  NearlandsGround ground = nearlandsGround(aPosition);
  vNode = vec3(aPosition.xy, ground.weight);
  gl_Position = uMatrix * vec4((uOrigin + ground.position) * 0.99, 1.0);
}`,
  fragment: /* glsl */ `${COMMON}
in vec3 vNode;
out vec4 colour;
void main() {
  vec2 pixels = (8.0 - abs(vNode.xy - 8.0)) / fwidth(vNode.xy);
  colour = min(pixels.x, pixels.y) < 1.0 ? vec4(1.0) : vec4(mix(vec3(1.0, 0.12, 0.35), vec3(0.2, 0.6, 1.0), vNode.z), 1.0) * 0.5;
}`,
}
