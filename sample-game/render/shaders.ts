// The GLSL. Positions are measured from the eye, which keeps float32 precise however far the hero walks.
import { SUN } from '../land/ground.js'
import { REGION_SIZE, SNOW_LINE, SPACING, TREE_LINE } from '../land/land.js'
import { palette, rgbOf } from '../palette.js'

export interface Source {
  vertex: string
  fragment: string
}

/** Shadows end at this share of the distance at which plants begin to thin out. */
export const SHADOW_REACH = 0.42

const COLOURS = Object.entries(palette)
  .map(([name, colour]) => `const vec3 ${name.toUpperCase()} = vec3(${rgbOf(colour)}) / 255.0;`)
  .join('\n')

const COMMON = /* glsl */ `#version 300 es
precision highp float;
${COLOURS}
uniform mat4 uMatrix;
uniform vec3 uOrigin;
uniform vec3 uHero;
uniform vec3 uViewer;
uniform vec2 uLean;
uniform float uTime;
uniform float uHaze;
uniform float uZoom;
uniform float uBrightness;

vec3 skyAlong(vec3 direction) {
  return mix(HAZE, SKY, smoothstep(0.0, 0.4, direction.z)) * uBrightness;
}
// Thin over all that lies beyond the hero, and thick at the edge of what is loaded.
float thinHaze(vec3 place) {
  return clamp((length(place) - uZoom) / 4200.0, 0.0, 0.45);
}
float edgeHaze(vec2 place) {
  return smoothstep(uHaze * 0.62, uHaze, length(place - uHero.xy));
}
float hazeAt(vec3 place) {
  return mix(thinHaze(place), 1.0, edgeHaze(place.xy));
}
vec3 lightOf(float sun) {
  return mix(vec3(0.56, 0.64, 0.8), vec3(1.1, 1.06, 0.97), sun) * uBrightness;
}
`

export const SKY: Source = {
  vertex: /* glsl */ `${COMMON}
in vec3 aPosition;
out vec3 vDirection;
void main() {
  vDirection = aPosition;
  gl_Position = (uMatrix * vec4(aPosition, 1.0)).xyww * vec4(1.0, 1.0, 0.999999, 1.0);
}`,
  fragment: /* glsl */ `${COMMON}
in vec3 vDirection;
out vec4 colour;
void main() {
  colour = vec4(skyAlong(normalize(vDirection)), 1.0);
}`,
}

export const GROUND: Source = {
  vertex: /* glsl */ `${COMMON}
in vec3 aPosition;
out vec3 vLocal;
out vec4 vHaze;
void main() {
  vec3 place = uOrigin + aPosition;
  vLocal = aPosition;
  vHaze = vec4(skyAlong(normalize(place)), thinHaze(place));
  gl_Position = uMatrix * vec4(place, 1.0);
}`,
  fragment: /* glsl */ `${COMMON}
uniform sampler2D uPaint;
uniform sampler2D uGrain;
in vec3 vLocal;
in vec4 vHaze;
out vec4 colour;

float beyond(float edge, float width, float value) {
  return clamp((value - edge) / width + 0.5, 0.0, 1.0);
}
void main() {
  vec4 paint = texture(uPaint, (vLocal.xy / ${SPACING}.0 + 0.5) / ${REGION_SIZE / SPACING + 1}.0);
  float steep = paint.g;
  float shore = paint.a * 2.0 - 1.004;
  vec4 broad = texture(uGrain, vLocal.xy / 256.0) - 0.5;
  // On the water the fine grain drifts, as ripples.
  vec2 drift = shore < 0.0 ? vec2(uTime * 0.012, vLocal.y / 16.0 + sin(uTime * 0.7) * 0.008) : vec2(0.0);
  vec4 fine = textureLod(uGrain, vLocal.xy / 32.0 + drift, 0.0) - 0.5;
  fine *= clamp(1.25 - 1.0 / (gl_FragCoord.w * 300.0), 0.0, 1.0);
  float rough = broad.a * 0.6 + broad.b * 0.6 + fine.b * 0.3;

  vec3 ground;
  if (shore < 0.0) {
    ground = mix(mix(SHALLOWS, WATER, beyond(0.3, 0.5, -shore)), DEEP, beyond(0.72, 0.3, -shore + broad.g * 0.06));
    ground = mix(SAND, ground, beyond(-0.04, 0.3, -shore));
    ground += beyond(0.2, 0.04, fine.b + broad.b * 0.25) * 0.07;
    float surf = beyond(0.8, 0.2, sin(shore * 42.0 - uTime * 1.3 + broad.a * 7.0)) * beyond(-0.13, 0.22, shore + fine.g * 0.2);
    ground = mix(ground, SNOW, max(surf * 0.7, beyond(-0.016, 0.012, shore + fine.b * 0.025)));
    ground *= lightOf(0.5 + paint.r * 0.5);
  } else {
    float mottle = beyond(0.0, 0.05, fine.g + broad.b * 0.7) * 0.2 + beyond(0.1, 0.05, fine.a * 0.6 + fine.r) * 0.12;
    ground = mix(GRASS, MEADOW, clamp(0.35 + broad.r * 1.1 + mottle, 0.0, 1.0));
    ground = mix(ground, STRAW, beyond(${TREE_LINE}.0, 170.0, vLocal.z + broad.g * 110.0) * 0.7 + beyond(0.2, 0.2, broad.g + fine.g * 0.3) * 0.25);
    ground = mix(ground, LEAF * (0.92 + mottle * 0.4), beyond(0.5, 0.8, paint.b + rough * 0.3) * 0.85);
    vec3 sand = SAND * (0.96 + mottle * 0.2 - beyond(-0.06, 0.04, -shore + fine.g * 0.04) * 0.08);
    ground = mix(sand, ground, beyond(0.22, 0.014, shore + rough * 0.1 + fine.a * 0.02));
    vec3 rock = mix(STONE, SLATE, clamp(steep * 0.8 + rough * 0.7 - 0.15 + mottle * 0.5, 0.0, 1.0));
    ground = mix(ground, rock, beyond(0.6, 0.05, steep + rough * 0.16 + beyond(${TREE_LINE + 25}.0, 90.0, vLocal.z) * 0.52));
    ground = mix(ground, mix(SNOW, HAZE, 0.15 + mottle * 1.6) * 0.96, beyond(${SNOW_LINE}.0, 4.0, vLocal.z + rough * 36.0 - (steep - 0.5) * 110.0));
    ground *= lightOf(paint.r);
  }
  float edge = edgeHaze(uOrigin.xy + vLocal.xy);
  colour = vec4(mix(ground, vHaze.rgb, mix(vHaze.a, 1.0, edge)), 1.0);
}`,
}

/** What a sprite and its shadow share: the corner of the picture, thinned with distance and bent by the wind. */
const QUAD = /* glsl */ `${COMMON}
uniform float uThinning;
in vec3 aPosition;
in vec4 aCorner;
in vec3 aLook;
in vec2 aSlope;
out vec2 vUv;

vec2 cornerAt(vec3 foot) {
  // Past uThinning, ever fewer plants are left, and those grow to fill in. None pops: each shrinks away.
  float far = length(foot - uViewer) / uThinning;
  float size = (1.0 - smoothstep(0.8, 1.0, far * aLook.z)) * (aLook.z > 0.0 ? clamp(sqrt(far), 1.0, 1.35) : 1.0);
  float phase = (aPosition.x + aPosition.y * 0.6) * 0.098;
  float wind = sin(uTime * 1.3 + phase) + sin(uTime * 2.9 + phase * 4.0 + aLook.z * 40.0) * 0.4;
  vUv = aCorner.zw;
  return (aCorner.xy + vec2(wind * aLook.y, 0.0)) * size;
}
// Slides a place along its ray, where it looks the same, so that the ground beside it does not cut into it.
vec4 project(vec3 place, float nearer) {
  return uMatrix * vec4(place * (0.988 - min(nearer / length(place), 0.3)), 1.0);
}
`

const SPRITE_VERTEX = /* glsl */ `${QUAD}
out vec3 vLight;
out vec4 vHaze;
out vec4 vPeep;
void main() {
  vec3 foot = uOrigin + aPosition;
  vec2 corner = cornerAt(foot);
  vec3 place = foot + vec3(corner.x, uLean * corner.y);
  vLight = lightOf(min(aLook.x + 0.18, 1.0));
  vHaze = vec4(skyAlong(normalize(place)), hazeAt(foot));
  gl_Position = project(place, 0.4);

  // A tree in front of the hero gets a hole to see through, and fades as the eye comes near it.
  float inTheWay = aLook.z > 0.0 && uThinning > 200.0 && foot.y < uHero.y - 0.5 ? 1.0 : 0.0;
  vec4 hero = uMatrix * vec4(uHero + vec3(0.0, 0.0, 1.2), 1.0);
  vec2 focal = vec2(uMatrix[0].x, length(vec2(uMatrix[1].y, uMatrix[2].y)));
  // Times w, which the fragment divides by again: that makes it run evenly across the screen.
  vec2 offset = (gl_Position.xy - hero.xy / hero.w * gl_Position.w) / focal * uZoom / (2.6 + uZoom * 0.03);
  vPeep = vec4(offset, inTheWay, inTheWay * (1.0 - smoothstep(17.0, 21.0, length(foot + vec3(0.0, 0.0, 6.0)))));
  if (vPeep.w == 1.0) gl_Position = vec4(0.0);
}`

export const SPRITE: Source = {
  vertex: SPRITE_VERTEX,
  fragment: /* glsl */ `${COMMON}
uniform sampler2D uAtlas;
in vec2 vUv;
in vec3 vLight;
in vec4 vHaze;
in vec4 vPeep;
out vec4 colour;
void main() {
  vec4 texel = texture(uAtlas, vUv, -0.4);
  vec2 peep = vPeep.xy * gl_FragCoord.w;
  float gone = max(vPeep.z * (3.0 - dot(peep, peep) * 3.0), vPeep.w);
  // Fading leaves out a pattern of pixels, which, unlike blending, needs no sorting.
  if (texel.a < 0.35 || gone > fract(dot(floor(gl_FragCoord.xy), vec2(0.7549, 0.5698))) + 0.001) discard;
  float alpha = min(texel.a * 1.5 - 0.1, 1.0);
  colour = vec4(mix(texel.rgb / texel.a * vLight, vHaze.rgb, vHaze.a), 1.0) * alpha;
}`,
}

export const GLOW: Source = {
  vertex: SPRITE_VERTEX,
  fragment: /* glsl */ `${COMMON}
uniform sampler2D uAtlas;
in vec2 vUv;
in vec4 vHaze;
out vec4 colour;
void main() {
  colour = texture(uAtlas, vUv) * vec4(1.0, 1.0, 1.0, 0.75) * (1.0 - vHaze.a * vHaze.a);
}`,
}

/** The same picture, laid on the slope away from the sun, and blurred by reading a smaller mipmap. */
export const SHADOW: Source = {
  vertex: /* glsl */ `${QUAD}
out float vDepth;
const vec2 AWAY = normalize(vec2(${-SUN.x}, ${-SUN.y}));
void main() {
  vec3 foot = uOrigin + aPosition;
  vec2 corner = cornerAt(foot);
  vec2 along = AWAY * corner.y * 0.8 + vec2(AWAY.y, -AWAY.x) * corner.x * 0.9;
  vDepth = (0.1 + aLook.x * 0.27) * (1.0 - smoothstep(0.6, 1.0, length(foot - uViewer) / uThinning / ${SHADOW_REACH})) * (1.0 - hazeAt(foot));
  gl_Position = project(foot + vec3(along, dot(along, aSlope)), 0.6 + corner.y * 0.25);
}`,
  fragment: /* glsl */ `${COMMON}
uniform sampler2D uAtlas;
in vec2 vUv;
in float vDepth;
out vec4 colour;
void main() {
  colour = vec4(0.04, 0.14, 0.24, 1.0) * textureLod(uAtlas, vUv, 3.2).a * vDepth;
}`,
}

export const LINES: Source = {
  vertex: /* glsl */ `${COMMON}
in vec3 aPosition;
in vec3 aColour;
out vec3 vColour;
void main() {
  vColour = aColour;
  gl_Position = uMatrix * vec4((uOrigin + aPosition) * 0.98, 1.0);
}`,
  fragment: /* glsl */ `${COMMON}
in vec3 vColour;
out vec4 colour;
void main() {
  colour = vec4(vColour, 1.0);
}`,
}
