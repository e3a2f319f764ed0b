// The ground's shape, its layers and its colour, in TSL. `LANDSCAPE_GLSL` and `glsl/ground.ts` do the same sums, and say why.

import type { Material, Texture } from 'three'
import type { Node as TypedNode } from 'three/webgpu'
import type { UpAxis } from '../../../api/index.js'
import { checkOptions, refuse } from '../../../util/checks.js'
import type { Dress, GroundInputs } from '../backend.js'
import type { GroundMaterials } from '../landscape.js'
import { readGroundTexture } from './ground-texture.js'
import { dressWith, fetch, fetchAt, type Node, type Nodes, TSL, withNodes } from './nodes.js'

export interface GroundOptions extends GroundMaterials {
  /** Gets the position and the normal in world space. Its result multiplies the material's colour. */
  color?: (position: TypedNode<'vec3'>, normal: TypedNode<'vec3'>) => TypedNode
}

const { float, If, int, ivec2, select, vec2, vec3, vec4 } = TSL
const RECORDS_WIDTH = 1024
const cut = TSL.varyingProperty('vec3', 'nearlandsCut')
const local = TSL.varyingProperty('vec3', 'nearlandsLocalPlace')
const facing = TSL.varyingProperty('vec3', 'nearlandsFacing')
const bump = TSL.property('vec3', 'nearlandsBump')
const shares = [0, 1, 2, 3, 4].map((i) => TSL.property('float', `nearlandsShare${i}`))

const slopeOf = (both: Node): Node =>
  vec2(float(int(both).shiftRight(12)), float(int(both).bitAnd(4095)))
    .div(2047)
    .sub(1)

function shapeGround({ heights, nodes, up }: GroundInputs): Node {
  const { positionGeometry: vertex } = TSL
  const land = fetchAt(nodes, 0, 0)
  const [place, weights] = [1, 2].map((k) => fetch(nodes, RECORDS_WIDTH, int(TSL.instanceIndex).mul(2).add(k)))
  const [at, edge, node] = [ivec2(vertex.xy).toVar(), int(vertex.z).toVar(), int(place.w).toVar()]
  const hasWeight = weights
    .element(edge.shiftRight(2))
    .add(weights.element(edge.bitAnd(3)))
    .greaterThan(0)
  If(edge.greaterThan(0).and(hasWeight), () => void at.assign(at.div(2).mul(2)))
  const inTile = at.add(ivec2(node.bitAnd(1), node.shiftRight(1).bitAnd(1)).mul(16)).toVar()
  const point = fetchAt(heights, inTile.y.mul(33).add(inTile.x), node.shiftRight(2))
  const share = vec2(at).div(16).toVar()
  const rows = weights.xz.mul(share.x.oneMinus()).add(weights.yw.mul(share.x)).toVar()
  const weight = rows.x.mul(share.y.oneMinus()).add(rows.y.mul(share.y)).toVar()
  const cells = place.xy.add(vec2(at).mul(place.z)).toVar()
  const slope = TSL.mix(slopeOf(point.w), slopeOf(point.z.abs()), weight).toVar()
  const order = up === 'y' ? 'xzy' : 'xyz'
  cut.assign(vec3(select(point.z.lessThan(0), 1, 0), select(land.z.greaterThan(1e29), vec2(-1), cells.sub(land.zw))))
  local.assign(vec3(cells.mul(land.x), point.y.mul(weight.oneMinus()).add(point.x.mul(weight)))[order])
  facing.assign(vec3(slope, slope.dot(slope).oneMinus().max(1e-6).sqrt())[order])
  TSL.normalLocal.assign(facing)
  return local
}

/** Sets `shares` and `bump`, and returns the layers' colour. */
function blendLayers({ layers, weights, up }: GroundInputs): Node {
  const frame = (of: Node): Node => (up === 'y' ? vec3(of.x, of.z.negate(), of.y) : of)
  const normal = frame(facing.normalize()).toVar()
  const [dx, dy, fourth] = [frame(local.dFdx()).toVar(), frame(local.dFdy()).toVar(), normal.mul(normal).pow2()]
  const sides = fourth.div(fourth.dot(vec3(1))).toVar()
  const [colour, turn] = [vec3(0).toVar(), vec3(0).toVar()]
  const measures = { slope: normal.z.min(1).acos().degrees(), height: local[up] }
  const layOver = (i: number, given: Node): void => {
    const cover = float(given).toVar()
    for (const share of shares) share.mulAssign(cover.oneMinus())
    shares[i].addAssign(cover)
  }
  for (const [i, share] of shares.entries()) share.assign(+(i === 0))
  for (const [i, { ramps }] of layers.entries()) {
    const eased = ramps?.map(({ of, from, to }) => TSL.smoothstep(0, 1, measures[of].sub(from).div(to - from)))
    if (eased)
      layOver(
        i,
        eased.reduce((product, one) => product.mul(one), float(1)),
      )
  }
  const paint = weights && readGroundTexture(weights, local[up === 'y' ? 'xz' : 'xy'])
  for (let i = 1; paint && i < layers.length; i++) layOver(i, paint['xyzw'[i - 1]])
  for (const [i, { map, normalMap, size, triplanar, color, offset }] of layers.entries()) {
    If(shares[i].greaterThan(0.004), () => {
      const p = frame(local.add(offset)).div(size).toVar()
      for (const [uv, axis] of triplanar
        ? [
            ['xy', 'z'],
            ['yz', 'x'],
            ['xz', 'y'],
          ]
        : [['xy']]) {
        const part = axis ? shares[i].mul(sides[axis]) : shares[i]
        const read = (texture: Texture): Node =>
          TSL.texture(texture, p[uv].fract()).grad(dx[uv].div(size), dy[uv].div(size))
        colour.addAssign(
          vec3(color.r, color.g, color.b)
            .mul(map ? read(map).rgb : 1)
            .mul(part),
        )
        if (!normalMap) continue
        const m = read(normalMap).xy.mul(2).sub(1).mul(part).toVar()
        turn.addAssign(uv === 'xy' ? vec3(m, 0) : uv === 'yz' ? vec3(0, m) : vec3(m.x, 0, m.y))
      }
    })
  }
  bump.assign(up === 'y' ? vec3(turn.x, turn.z, turn.y.negate()) : turn)
  return colour
}

function colourNodes(up: UpAxis, colouring: GroundOptions, normal: Node): Nodes {
  checkOptions('the ground on WebGPURenderer', colouring, ['color'])
  const { color } = colouring
  if (color !== undefined && typeof color !== 'function') refuse('color', color, 'a function of two nodes, in TSL')
  return { tint: vec3(color?.(TSL.positionWorld, normal) ?? 1), uv: TSL.positionWorld[up === 'y' ? 'xz' : 'xy'] }
}

export function dressGround(inputs: GroundInputs): Dress {
  const { up, imagery, layers } = inputs
  const own = colourNodes(up, inputs.colouring, facing.normalize())
  const tint = TSL.Fn(() => {
    const photo = imagery && readGroundTexture(imagery, local[up === 'y' ? 'xz' : 'xy'])
    const lit = photo ? TSL.mix(vec3(1), TSL.sRGBTransferEOTF(photo.rgb), photo.a) : 1
    return own.tint.mul(lit).mul(layers.length > 0 ? blendLayers(inputs) : 1)
  })
  const layered: Nodes = {
    normal: (given) => given.add(TSL.cameraViewMatrix.mul(vec4(bump, 0)).xyz).normalize(),
    roughness: (given) =>
      layers.reduce((sum, { roughness }, i) => sum.add(shares[i].mul(roughness ?? given)), float(0)),
  }
  return dressWith((clips) => ({
    ...own,
    ...(layers.length > 0 && layered),
    shape: () => shapeGround(inputs),
    tint: tint(),
    mask: clips ? TSL.max(cut.x, cut.y, cut.z).lessThanEqual(1e-4) : undefined,
  }))
}

export const patchMaterial = (material: Material, up: UpAxis, colouring: GroundOptions): Material =>
  withNodes(material, colourNodes(up, colouring, TSL.normalWorldGeometry))
