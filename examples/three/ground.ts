// The ground's colours. One texture of noise says where the woods are, to the shader and to the scatter alike.
import type { Vector } from 'nearlands'
import type { GroundOptions } from 'nearlands/three'
import { createNoise4D } from 'simplex-noise'
import { DataTexture, LinearFilter, LinearMipmapLinearFilter, MathUtils, RedFormat, RepeatWrapping } from 'three'

const SIDE = 256
const WOODS_REPEAT = 14_000
export const TREE_LINE = 850

MathUtils.seededRandom(3)
const noise = createNoise4D(() => MathUtils.seededRandom())
// Two circles in four dimensions, so that it tiles.
const grain = new Uint8Array(SIDE * SIDE).map((_, i) => {
  const [u, v] = [i % SIDE, Math.floor(i / SIDE)].map((along) => (along / SIDE) * Math.PI * 2)
  const at = (size: number): number =>
    noise(Math.cos(u) * size, Math.sin(u) * size, Math.cos(v) * size, Math.sin(v) * size)
  return 128 + 70 * at(1.3) + 35 * at(3.7) + 20 * at(10)
})
const texture = new DataTexture(grain, SIDE, SIDE, RedFormat)
Object.assign(texture, {
  wrapS: RepeatWrapping,
  wrapT: RepeatWrapping,
  magFilter: LinearFilter,
  minFilter: LinearMipmapLinearFilter,
})
texture.generateMipmaps = texture.needsUpdate = true

/** From 0 in the open to 1 in deep forest. */
export function woodsAt({ x, y, z }: Vector): number {
  const [column, row] = [x, z].map((along) => Math.floor((along / WOODS_REPEAT) * SIDE) & (SIDE - 1))
  return (
    Math.max(MathUtils.smoothstep(grain[row * SIDE + column] / 255, 0.4, 0.48), 0.03) *
    (1 - MathUtils.smoothstep(y, TREE_LINE - 300, TREE_LINE))
  )
}

// #region color
export const colouring: GroundOptions = {
  uniforms: { grain: { value: texture } },
  color: `
    uniform sampler2D grain;
    vec3 groundColor(vec3 position, vec3 normal) {
      float broad = texture(grain, position.xz / ${WOODS_REPEAT}.0).r;
      float fine = texture(grain, position.xz / 930.0).r + 0.5 * texture(grain, position.xz / 47.0).r - 0.75;
      float high = smoothstep(${TREE_LINE - 300}.0, ${TREE_LINE}.0, position.y + fine * 200.0);
      vec3 color = mix(vec3(0.16, 0.27, 0.05), vec3(0.30, 0.29, 0.11), clamp(high + fine, 0.0, 1.0));
      color = mix(color, vec3(0.03, 0.085, 0.035), smoothstep(0.4, 0.48, broad) * (1.0 - high));
      color = mix(vec3(0.5, 0.44, 0.3), color, smoothstep(2.0, 9.0, position.y));
      float bare = max(1.0 - smoothstep(0.72, 0.82, normal.y + fine * 0.15), smoothstep(950.0, 1200.0, position.y + fine * 400.0));
      color = mix(color, vec3(0.23, 0.205, 0.19) * (1.0 + fine), bare);
      return mix(color, vec3(0.92), smoothstep(0.0, 70.0, position.y + normal.y * 1300.0 + fine * 500.0 - 2300.0));
    }`,
}
// #endregion
