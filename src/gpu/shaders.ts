// GLSL ES 3.00 that reads the textures of the buffers beside it. Both pairs may go into one program.
import { TABLE_HEADER } from './ground-texture-buffers.js'
import { INSTANCES_WIDTH } from './instance-texture.js'
import { RECORDS_WIDTH } from './texture-data.js'

/** Qualifies every declaration. A `precision` statement would change the game's own that follow. */
const highp = (glsl: string): string => glsl.replace(/\b(float|u?int|[iu]?vec[234]|mat3) (?=\w)/g, 'highp $&')

const FETCH = `
#ifndef NEARLANDS_INSTANCE
#define NEARLANDS_INSTANCE gl_InstanceID
#endif
#ifndef NEARLANDS_FETCH
#define NEARLANDS_FETCH
vec4 nearlandsRecord(highp sampler2D from, int index) {
  return texelFetch(from, ivec2(index & ${RECORDS_WIDTH - 1}, index >> ${Math.log2(RECORDS_WIDTH)}), 0);
}
#endif
`

/**
 * Call `nearlandsGround(gridVertex)` in the vertex shader, for the position relative to the records' origin, the
 * normal and the weight of the morph, and `nearlandsClipGround()` in the fragment shader, which cuts out holes and what lies beyond the extent.
 */
export const LANDSCAPE_GLSL: { readonly vertex: string; readonly fragment: string } = {
  vertex: /* @__PURE__ */ highp(`${FETCH}
uniform highp sampler2D nearlandsHeights;
uniform highp sampler2D nearlandsNodes;
out vec3 nearlandsCut;
struct NearlandsGround { vec3 position; vec3 normal; float weight; };

vec2 nearlandsSlope(float both) {
  return vec2(int(both) >> 12, int(both) & 4095) / 2047.0 - 1.0;
}

NearlandsGround nearlandsGround(vec3 vertex) {
  vec4 land = texelFetch(nearlandsNodes, ivec2(0), 0);
  vec4 place = nearlandsRecord(nearlandsNodes, NEARLANDS_INSTANCE * 2 + 1);
  vec4 weights = nearlandsRecord(nearlandsNodes, NEARLANDS_INSTANCE * 2 + 2);
  ivec2 at = ivec2(vertex.xy);
  int edge = int(vertex.z);
  // An edge that has weight meets no coarser node, so its closing triangles fold away.
  if (edge > 0 && weights[edge >> 2] + weights[edge & 3] > 0.0) at &= ~1;
  int node = int(place.w);
  ivec2 inTile = at + ivec2(node & 1, (node >> 1) & 1) * 16;
  vec4 point = texelFetch(nearlandsHeights, ivec2(inTile.y * 33 + inTile.x, node >> 2), 0);
  // Not mix(), which need not be exact at its ends: neighbours must agree to the last bit.
  vec2 share = vec2(at) / 16.0;
  vec2 rows = weights.xz * (1.0 - share.x) + weights.yw * share.x;
  float weight = rows.x * (1.0 - share.y) + rows.y * share.y;
  float height = point.y * (1.0 - weight) + point.x * weight;
  vec2 cells = place.xy + vec2(at) * place.z;
  vec2 slope = mix(nearlandsSlope(point.w), nearlandsSlope(abs(point.z)), weight);
  vec3 position = vec3(cells * land.x, height);
  vec3 normal = vec3(slope, sqrt(max(1.0 - dot(slope, slope), 1e-6)));
  nearlandsCut = vec3(point.z < 0.0 ? 1.0 : 0.0, cells - land.zw);
  if (land.z > 1e29) nearlandsCut.yz = vec2(-1.0);
  if (land.y == 1.0) return NearlandsGround(position.xzy, normal.xzy, weight);
  return NearlandsGround(position, normal, weight);
}
`),
  fragment: /* @__PURE__ */ highp(`
in vec3 nearlandsCut;
void nearlandsClipGround() {
#ifndef NEARLANDS_NO_DISCARD
  if (max(nearlandsCut.x, max(nearlandsCut.y, nearlandsCut.z)) > 1e-4) discard;
#endif
}
`),
}

/**
 * Call `nearlandsInstance()` in the vertex shader: a model's point lies at `basis * point + position`, relative to the
 * records' origin, and `custom` has the first four custom floats. `place` is where it stands in the world, and
 * `random` a number from 0 to 1 that stays with it. `nearlandsClipInstance()` in the fragment shader
 * cross-fades the levels, by giving each pixel to one of them.
 */
export const BATCH_GLSL: { readonly vertex: string; readonly fragment: string } = {
  vertex: /* @__PURE__ */ highp(`${FETCH}
uniform highp sampler2D nearlandsInstances;
uniform highp sampler2D nearlandsRuns;
out vec2 nearlandsShare;
struct NearlandsInstance { mat3 basis; vec3 position; vec4 custom; vec3 place; float random; vec3 local; };

vec4 nearlandsTexel(int index) {
  return texelFetch(nearlandsInstances, ivec2(index & ${INSTANCES_WIDTH - 1}, index >> ${Math.log2(INSTANCES_WIDTH)}), 0);
}

NearlandsInstance nearlandsInstance() {
  vec4 eye = texelFetch(nearlandsRuns, ivec2(1, 0), 0);
  vec4 centre = texelFetch(nearlandsRuns, ivec2(2, 0), 0);
  vec4 level = texelFetch(nearlandsRuns, ivec2(3, 0), 0);
  ivec4 facts = ivec4(texelFetch(nearlandsRuns, ivec2(4, 0), 0));
  int first = 5;
  for (int left = facts.w; left > 1; left -= left >> 1) {
    if (int(nearlandsRecord(nearlandsRuns, first + (left >> 1)).x) <= NEARLANDS_INSTANCE) first += left >> 1;
  }
  ivec4 run = ivec4(nearlandsRecord(nearlandsRuns, first));
  int slot = run.z + (NEARLANDS_INSTANCE - run.x) * facts.x;
  vec4 block = nearlandsTexel(run.y * 16);
  vec4 anchor = texelFetch(nearlandsRuns, ivec2(0), 0);
  vec3 origin = (block.xyz - anchor.xyz) + nearlandsTexel(run.y * 16 + 1).xyz;
  int texels = facts.z == 0 ? 4 : 2;
  int at = run.y * 16 + 2 + (slot >> int(log2(block.w) + 0.5)) * (texels + ((int(level.w) + 3) >> 2));
  vec4 a = nearlandsTexel(at);
  vec4 b = nearlandsTexel(at + 1);
  NearlandsInstance instance;
  if (facts.z == 0) {
    instance.basis = mat3(a.xyz, b.xyz, nearlandsTexel(at + 2).xyz);
    a = nearlandsTexel(at + 3);
  } else {
    float c = cos(b.x), s = sin(b.x);
    instance.basis = (facts.z == 1 ? mat3(c, 0, -s, 0, 1, 0, s, 0, c) : mat3(c, s, 0, -s, c, 0, 0, 0, 1)) * a.w;
  }
  instance.position = origin + a.xyz;
  instance.place = instance.position + anchor.xyz;
  instance.local = vec3(0.0);
  // Of its place along the ground alone, since its slot and its height may change.
  uvec4 bits = floatBitsToUint(anchor.w == 1.0 ? vec4(a.xz, block.xz) : vec4(a.xy, block.xy));
  uint hash = 0u;
  for (int i = 0; i < 4; i++) {
    hash = (hash ^ bits[i]) * 0x21f0aaadu;
    hash = (hash ^ (hash >> 15)) * 0x735a2d97u;
    hash ^= hash >> 15;
  }
  instance.random = float(hash >> 8) / 16777216.0;
  instance.custom = level.w > 0.0 ? nearlandsTexel(at + texels) : vec4(0.0);
  nearlandsShare = vec2(0.0, 1.0);
  if (level.z == 0.0) return instance;

  float away = eye.w < 0.0 ? distance(instance.position + instance.basis * centre.xyz, eye.xyz) : eye.w;
  if (centre.w > 0.0) away /= max(length(instance.basis[0]), max(length(instance.basis[1]), length(instance.basis[2])));
  // The share of the pixels that the levels before this one draw, and that with this one.
  nearlandsShare = clamp((1.0 - away / max(level.xy, 1e-20)) / level.z, 0.0, 1.0);
  if (nearlandsShare.x >= nearlandsShare.y) instance.basis = mat3(0.0);
  else if (facts.y == 0 || (slot & (facts.y - 1)) != 0) {
    // The next level leaves it out, so it shrinks away.
    instance.basis *= nearlandsShare.y;
    nearlandsShare.y = 1.0;
  }
  return instance;
}
`),
  fragment: /* @__PURE__ */ highp(`
in vec2 nearlandsShare;
void nearlandsClipInstance() {
#ifndef NEARLANDS_NO_DISCARD
  // A share of 1 may be interpolated to a little less.
  float noise = fract(dot(floor(gl_FragCoord.xy), vec2(0.7548777, 0.5698403))) * 0.9999;
  if (noise < nearlandsShare.x || noise >= nearlandsShare.y) discard;
#endif
}
`),
}

/**
 * For the fragment shader: `nearlandsTexture(texels, table, place)` gives a ground texture's four channels from 0 to 1,
 * at two ground coordinates relative to its buffers' origin. It blends the levels that suit the pixel and have loaded.
 */
export const GROUND_TEXTURE_GLSL: string = /* @__PURE__ */ highp(`
#ifndef NEARLANDS_TEXTURE
#define NEARLANDS_TEXTURE
vec4 nearlandsTexture(highp sampler2DArray texels, highp sampler2D table, vec2 place) {
  vec4 head = texelFetch(table, ivec2(0), 0);
  ivec3 layers = textureSize(texels, 0);
  float size = float(layers.x), tiles = size / 64.0, top = float(layers.z - 1), finest = head.z;
  vec2 pixel = vec2(dot(dFdx(place), dFdx(place)), dot(dFdy(place), dFdy(place))) * finest * finest;
  vec2 offset = abs(place - head.xy);
  float away = max(offset.x, offset.y) * finest / max(head.w, 1.0);
  // Between a pixel's two sides, since ground is mostly seen at a slant.
  float detail = clamp(log2(max(pixel.x * pixel.y, 1e-30)) * 0.25, 0.0, top);
  vec4 sum = vec4(0.0);
  float left = 1.0;
  // Two levels mix only over the middle quarter of a step of detail, so most pixels read one.
  for (int level = int(min(max(detail + 0.375, log2(max(away, 1e-9))), top)); finest > 0.0; level++) {
    vec4 window = texelFetch(table, ivec2(1, level), 0);
    float scale = 1.0 / float(1 << level);
    vec2 at = clamp((place - window.xy) * finest * scale, 0.0, size - 1.0);
    float weight = 1.0;
    if (window.z > 0.0) {
      vec2 tile = floor(at / 64.0), share = at / 64.0 - tile;
      vec4 corners = texelFetch(table, ivec2(${TABLE_HEADER} + int(tile.y * tiles + tile.x), level), 0);
      weight = mix(mix(corners.x, corners.y, share.x), mix(corners.z, corners.w, share.x), share.y);
    }
    if (level + 1 < layers.z)
      weight *= clamp((1.0 - away * scale) * 4.0, 0.0, 1.0) * clamp((float(level + 1) - detail) * 4.0 - 1.5, 0.0, 1.0);
    vec2 first = vec2(mod(window.w, tiles), floor(window.w / tiles)) * 64.0;
    sum += textureLod(texels, vec3((first + at + 0.5) / size, float(level)), 0.0) * weight * left;
    left *= 1.0 - weight;
    if (left < 0.002 || level + 1 == layers.z) break;
  }
  return sum / max(1.0 - left, 1e-4);
}
#endif
`)
