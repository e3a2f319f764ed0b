// `GROUND_TEXTURE_GLSL` in TSL.

import type { GroundTextureInputs } from '../backend.js'
import { fetchAt, type Node, TSL } from './nodes.js'

const { float, If, int, mix, vec2, vec4 } = TSL
const TILE = 64

/** `local` is the place along the ground, from the mesh's origin. */
export function readGroundTexture({ texels, table, offset }: GroundTextureInputs, local: Node): Node {
  const size = (texels.value.image as { width: number }).width
  const tiles = size / TILE
  const place = local.add(offset).toVar()
  const head = fetchAt(table, 0, 0)
  const finest = head.z
  const top = fetchAt(table, 1, 0).z.abs().sub(1).max(0).toVar()
  const from = place.sub(head.xy).abs()
  const away = from.x.max(from.y).mul(finest).div(head.w.max(1)).toVar()
  const pixel = place.dFdx().length().mul(place.dFdy().length()).sqrt()
  const detail = pixel.mul(finest).max(1e-9).log2().clamp(0, top).toVar()
  const [sum, left, level] = [
    vec4(0).toVar(),
    float(1).toVar(),
    int(detail.add(0.375).max(away.max(1e-9).log2()).min(top)).toVar(),
  ]
  TSL.Loop(finest.greaterThan(0).and(float(level).lessThanEqual(top)).and(left.greaterThanEqual(0.002)), () => {
    const window = fetchAt(table, 1, level)
    const at = place
      .sub(window.xy)
      .mul(finest.div(float(level).exp2()))
      .clamp(0, size - 1)
      .toVar()
    const [tile, share] = [at.div(TILE).floor(), at.div(TILE).fract()]
    const corners = fetchAt(table, int(tile.y.mul(tiles).add(tile.x)).add(2), level)
    const weight = mix(mix(corners.x, corners.y, share.x), mix(corners.z, corners.w, share.x), share.y).toVar()
    If(float(level).lessThan(top), () => {
      const inside = away.div(float(level).exp2()).oneMinus().mul(4).clamp(0, 1)
      weight.mulAssign(inside.mul(float(level).add(1).sub(detail).mul(4).sub(1.5).clamp(0, 1)))
    })
    const first = vec2(window.w.mod(tiles), window.w.div(tiles).floor()).mul(TILE)
    sum.addAssign((texels as Node).sample(first.add(at).add(0.5).div(size)).depth(level).level(0).mul(weight.mul(left)))
    left.mulAssign(weight.oneMinus())
    level.addAssign(1)
  })
  return sum.div(left.oneMinus().max(1e-4)).toVar()
}
