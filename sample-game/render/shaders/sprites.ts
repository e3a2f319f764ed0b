// Pictures that stand on the ground, and their shadows. Each source of them defines `Corner cornerOf()`.

import { BATCH_GLSL } from 'nearlands/gpu'
import { FOOT, Sprite } from '../../art/sprites.js'
import { CLEAR_SIGHT, WIND_WAVE } from '../../game/pick.js'
import { TREE_LINE } from '../../land/land.js'
import { SUN } from '../../land/paint.js'
import { FADE } from '../../land/plants.js'
import type { Source } from './common.js'
import { COMMON, PAINT, PERIOD } from './common.js'

const CORNER = /* glsl */ `${COMMON}${PAINT}
out vec2 vUv;
// light is 0 to 1, or 2 for what shines. yields is 1 for a tree that makes way for the view of the hero.
struct Corner { vec3 foot; vec2 offset; vec2 slope; float light; float yields; float shadow; };
// Slides a place along its ray, where it looks the same, so that the ground beside it does not cut into it.
vec4 project(vec3 place, float nearer) {
  return uMatrix * vec4(place * (0.988 - min(nearer / length(place), 0.3)), 1.0);
}
`

/** Entities, from the vertices of `writeQuad`. */
export const THING = /* glsl */ `${CORNER}
in vec3 aPosition;
in vec4 aCorner;
in vec3 aLook;
Corner cornerOf() {
  vUv = aCorner.zw;
  return Corner(uOrigin + aPosition, aCorner.xy, aLook.yz, aLook.x, 0.0, 1.0);
}
`

/** A batch. `look` sets `sprite`, and may change `size`, `tint` and `yields`. */
const plant = (look: string): string => /* glsl */ `${CORNER}
// Four vertices of one long mesh for each plant: instancing is four times slower in software rendering.
in float aIndex;
#define NEARLANDS_INSTANCE (int(aIndex) >> 2)
${BATCH_GLSL.vertex}
uniform highp sampler2D uFrames;
uniform sampler2D uGrain;
uniform float uLevel;
uniform float uWoodsReach;
Corner cornerOf() {
  NearlandsInstance plant = nearlandsInstance();
  vec3 foot = uOrigin + plant.position;
  vec3 world = foot + uEye;
  vec4 paint = paintAt(foot.xy);
  float size = plant.basis[2].z, yields = 0.0, sprite;
  // A scatter turns each plant by chance, and a picture has no other use for that.
  float chance = fract(abs(plant.basis[0].x) / max(size, 1e-6) * 7.0);
  float tint = 0.78 + fract(chance * 9.0) * 0.37;
  ${look}
  // Both levels of a fade have the same picture, so the finer one draws it alone.
  if (nearlandsShare.x > 0.0) size *= uLevel > 0.0 ? 0.0 : 1.0 - nearlandsShare.x;
  vec2 corner = vec2(int(aIndex) & 1, (int(aIndex) >> 1) & 1);
  vec4 area = texelFetch(uFrames, ivec2(sprite, 0), 0);
  vec4 shape = texelFetch(uFrames, ivec2(sprite, 1), 0);
  float phase = (world.x + world.y * 0.5) * ${WIND_WAVE};
  float wind = sin(uTime * 1.3 + phase) + sin(uTime * 2.9 + phase * 4.0 + tint * 40.0) * 0.4;
  vec2 offset = (corner - vec2(0.5, ${FOOT})) * shape.xy + vec2(wind * shape.z * corner.y, 0.0);
  vUv = mix(area.xw, area.zy, corner);
  return Corner(foot, offset * size, plant.custom.zw, min(paint.b * tint, 1.0), yields, nearlandsShare.y);
}
`

export const WOODS = plant(/* glsl */ `
  sprite = plant.custom.x;
  tint = plant.custom.y;
  size *= clamp((1.0 - length(foot) / uWoodsReach) / ${FADE}, 0.0, 1.0);
  yields = float(distance(foot.xy, uTarget.xy) > 0.1);`)

/** Ever fewer are left with distance, and those grow to fill in. */
export const WILDS = plant(/* glsl */ `
  float stand = textureLod(uGrain, world.xy / ${PERIOD}.0, 0.0).b * 2.6 - 1.55 + chance * 0.5;
  sprite = world.z > ${TREE_LINE - 25}.0 - chance * 25.0 ? ${Sprite.snowPine}.0
    : stand < world.z / 55.0 - 1.05 ? ${Sprite.pine}.0 + step(0.5, chance)
    : stand > 0.62 ? ${Sprite.maple}.0 + step(0.65, tint - 0.35) : ${Sprite.oak}.0 + step(0.5, chance);
  size *= clamp(sqrt(length(foot) / uWoodsReach), 1.0, 2.2);`)

export const GRASS = plant(/* glsl */ `
  vec4 patches = textureLod(uGrain, world.xy / 128.0, 0.0) * 2.0 - 1.0;
  bool blooms = chance < smoothstep(0.15, 0.5, abs(patches.g)) * 0.7 + 0.02;
  sprite = world.z < 1.0 ? ${Sprite.reed}.0 : chance < paint.g ? ${Sprite.fern}.0
    : blooms ? ${Sprite.flower}.0 + step(patches.g, 0.0) * 2.0 + step(1.0, patches.r + tint) : ${Sprite.tuft}.0 + step(0.96, tint);`)

const standing = (corner: string): string => /* glsl */ `${corner}
out vec3 vLight;
out vec4 vHaze;
out vec4 vPeep;
void main() {
  Corner corner = cornerOf();
  vec3 foot = corner.foot;
  vec3 place = foot + vec3(corner.offset.x, uLean * corner.offset.y);
  vLight = corner.light > 1.5 ? mix(vec3(1.0), vec3(0.85, 0.8, 0.8), uNight) * uBrightness : lightOf(min(corner.light + 0.18, 1.0), foot);
  vHaze = vec4(skyAlong(normalize(place)), hazeAt(foot));
  gl_Position = project(place, 0.4);

  // A tree in front of the hero gets a hole to see through, and fades as the eye comes near it.
  float inTheWay = foot.y < uHero.y - 0.5 ? corner.yields : 0.0;
  vec4 hero = uMatrix * vec4(uHero + vec3(0.0, 0.0, 1.2), 1.0);
  vec2 focal = vec2(uMatrix[0].x, length(vec2(uMatrix[1].y, uMatrix[2].y)));
  // Times w, which the fragment divides by again: that makes it run evenly across the screen.
  vec2 offset = (gl_Position.xy - hero.xy / hero.w * gl_Position.w) / focal * uZoom / (2.6 + uZoom * 0.03);
  vPeep = vec4(offset, inTheWay, inTheWay * (1.0 - smoothstep(${CLEAR_SIGHT - 2}.0, ${CLEAR_SIGHT + 2}.0, length(foot + vec3(0.0, 0.0, 6.0)))));
  if (vPeep.w == 1.0) gl_Position = vec4(0.0);
}`

export const spriteOf = (corner: string): Source => ({
  vertex: standing(corner),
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
})

export const GLOW: Source = {
  vertex: standing(THING),
  fragment: /* glsl */ `${COMMON}
uniform sampler2D uAtlas;
in vec2 vUv;
in vec4 vHaze;
out vec4 colour;
void main() {
  // A light between the eye and the hero fades, long before the near plane would cut it.
  float away = smoothstep(0.4, 0.9, 1.0 / (gl_FragCoord.w * uZoom));
  colour = texture(uAtlas, vUv) * vec4(1.0, 1.0, 1.0, 0.75) * (1.0 - vHaze.a * vHaze.a) * away;
}`,
}

/** The hero once more, over all else: no change where the hero is seen, and a pale figure where not. */
export const GHOST: Source = {
  ...spriteOf(THING),
  fragment: spriteOf(THING).fragment.replace('* alpha;', '* alpha * 0.88;'),
}

/** The same picture, laid on the slope away from the sun, and blurred by reading a smaller mipmap. */
export const shadowOf = (corner: string): Source => ({
  vertex: /* glsl */ `${corner}
out float vDepth;
const vec2 AWAY = normalize(vec2(${-SUN.x}, ${-SUN.y}));
void main() {
  Corner corner = cornerOf();
  vec2 along = AWAY * corner.offset.y * 0.8 + vec2(AWAY.y, -AWAY.x) * corner.offset.x * 0.9;
  vDepth = (0.1 + min(corner.light, 1.0) * 0.27) * corner.shadow * (1.0 - hazeAt(corner.foot)) * (1.0 - uNight * 0.5);
  gl_Position = project(corner.foot + vec3(along, dot(along, corner.slope)), 0.6 + corner.offset.y * 0.25);
}`,
  fragment: /* glsl */ `${COMMON}
uniform sampler2D uAtlas;
in vec2 vUv;
in float vDepth;
out vec4 colour;
void main() {
  colour = vec4(0.04, 0.14, 0.24, 1.0) * textureLod(uAtlas, vUv, 3.2).a * vDepth;
}`,
})
