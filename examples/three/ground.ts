// The ground's materials.
import type { World } from 'bitecs'
import { addGroundTexture, type Vector } from 'nearlands'
import { showLandscape } from 'nearlands/three'
import { MathUtils, MeshLambertMaterial } from 'three'
import { dirt, grain, grainAt, rock, SIDE, turf } from './textures.js'

const WOODS_REPEAT = 9000
export const TREE_LINE = 850

/** From 0 in the open to 1 in deep forest. */
export function woodsAt({ x, y, z }: Vector): number {
  const [column, row] = [x, z].map((along) => Math.floor((along / WOODS_REPEAT) * SIDE) & (SIDE - 1))
  const woods = MathUtils.smoothstep(grainAt(row * SIDE + column), 0.42, 0.5)
  return Math.max(woods, 0.04) * (1 - MathUtils.smoothstep(y, TREE_LINE - 300, TREE_LINE))
}

/** Broad patches hide the maps' repeats, and the woods have a darker floor. */
const color = `
  uniform sampler2D grain;
  vec3 groundColor(vec3 position, vec3 normal) {
    float patches = texture(grain, position.xz / 1130.0).r + 0.6 * texture(grain, position.xz / 170.0).r - 0.8;
    float low = 1.0 - smoothstep(${TREE_LINE - 300}.0, ${TREE_LINE}.0, position.y);
    float woods = smoothstep(0.42, 0.5, texture(grain, position.xz / ${WOODS_REPEAT}.0).r) * low * step(7.0, position.y);
    float far = smoothstep(30.0, 1500.0, distance(position, cameraPosition));
    return (1.0 + patches * mix(vec3(0.3), vec3(1.3, 0.7, 0.3), low)) * mix(vec3(1.0), vec3(0.25, 0.36, 0.42), woods * mix(0.3, 1.0, far));
  }`

/** Returns the texture that roads and the brush paint. */
export function showGround(world: World, land: number): number {
  // #region layers
  const soil = addGroundTexture(world, land, { name: 'soil', spacing: 0.5 })
  showLandscape(world, land, new MeshLambertMaterial(), {
    weights: soil,
    layers: [
      { ...turf, size: 5 },
      { ...dirt, size: 4, height: [-Infinity, 3] },
      { map: dirt.map, color: '#a9b08a', size: 23, height: [TREE_LINE - 50, 3000] },
      { ...rock, size: 37, triplanar: true, slope: [38, 90] },
      { color: '#f4f7ff', height: [1150, Infinity], slope: [0, 44] },
    ],
    color,
    uniforms: { grain: { value: grain } },
  })
  // #endregion
  return soil
}
