// An instance's place, its sway and its impostor, in TSL. `BATCH_GLSL` and `glsl/plant.ts` do the same sums, and say why.

import type { Material } from 'three'
import type { Dress, Impostor, PlantInputs } from '../backend.js'
import { COARSEST_MIP, COLUMNS, MARGIN, PICTURE, ROWS, STEP } from '../impostor.js'
import { GUST_WAVES } from '../wind.js'
import { nearlands } from './instance.js'
import { dressWith, fetch, fetchAt, type Node, type Nodes, TSL } from './nodes.js'

const { float, If, int, mat3, select, uint, vec2, vec3, vec4 } = TSL
const instance: Node = nearlands
const [RECORDS_WIDTH, INSTANCES_WIDTH] = [1024, 2048]
const share = TSL.varyingProperty('vec2', 'nearlandsShare')
const picture = TSL.varyingProperty('vec2', 'nearlandsPicture')
const top = TSL.varyingProperty('vec3', 'nearlandsTop')
const axes = ['X', 'Y', 'Z'].map((axis) => TSL.varyingProperty('vec3', `nearlands${axis}`))

function hashOf(values: Node[]): Node {
  const stir = (bits: Node, by: number): Node => {
    const product = bits.mul(uint(by)).toVar()
    return product.bitXor(product.shiftRight(uint(15)))
  }
  const hash = values.reduce(
    (before, value) => stir(stir(TSL.floatBitsToUint(value).bitXor(before), 0x21f0aaad), 0x735a2d97),
    uint(0),
  )
  return float(hash.shiftRight(uint(8))).div(2 ** 24)
}

/** Sets all of `nearlands` but `local`, and the instance's share of the pixels. */
function readInstance({ instances, runs, up, hand }: PlantInputs): void {
  const [anchor, eye, centre, level, facts] = [0, 1, 2, 3, 4].map((column) => fetchAt(runs, column, 0))
  const texel = (index: Node): Node => fetch(instances, INSTANCES_WIDTH, index)
  const [index, first, left] = [int(TSL.instanceIndex).toVar(), int(5).toVar(), int(facts.w).toVar()]
  TSL.Loop(left.greaterThan(1), () => {
    const half = left.shiftRight(1).toVar()
    If(int(fetch(runs, RECORDS_WIDTH, first.add(half)).x).lessThanEqual(index), () => void first.addAssign(half))
    left.subAssign(half)
  })
  const run = TSL.ivec4(fetch(runs, RECORDS_WIDTH, first)).toVar()
  const slot = run.z.add(index.sub(run.x).mul(int(facts.x))).toVar()
  const block = texel(run.y.mul(16))
  const texels = select(facts.z.equal(0), int(4), int(2)).toVar()
  const stride = texels.add(int(level.w).add(3).shiftRight(2))
  const at = run.y
    .mul(16)
    .add(2)
    .add(slot.div(int(block.w)).mul(stride))
    .toVar()
  const [a, b] = [texel(at), texel(at.add(1))]
  const columns = [vec3(a.xyz).toVar(), vec3(b.xyz).toVar(), vec3(0).toVar()]
  If(facts.z.equal(0), () => {
    columns[2].assign(texel(at.add(2)).xyz)
    a.assign(texel(at.add(3)))
  }).Else(() => {
    const [cos, sin, yUp] = [b.x.cos().mul(a.w).toVar(), b.x.sin().mul(a.w).toVar(), facts.z.equal(1)]
    columns[0].assign(select(yUp, vec3(cos, 0, sin.negate()), vec3(cos, sin, 0)))
    columns[1].assign(select(yUp, vec3(0, a.w, 0), vec3(sin.negate(), cos, 0)))
    columns[2].assign(select(yUp, vec3(sin, 0, cos), vec3(0, 0, a.w)))
  })
  const across = up === 'y' ? 'z' : 'y'
  instance.position.assign(
    block.xyz
      .sub(anchor.xyz)
      .add(texel(run.y.mul(16).add(1)).xyz)
      .add(a.xyz),
  )
  instance.place.assign(instance.position.add(anchor.xyz))
  instance.random.assign(hashOf([a.x, a[across], block.x, block[across]]))
  instance.custom.assign(vec4(0))
  If(level.w.greaterThan(0), () => void instance.custom.assign(texel(at.add(texels))))
  const [shares, size] = [vec2(0, 1).toVar(), float(1).toVar()]
  If(level.z.greaterThan(0), () => {
    const middle = instance.position.add(mat3(...columns).mul(centre.xyz))
    const scale = select(centre.w.greaterThan(0), TSL.max(...columns.map((column) => column.length())), 1)
    const away = select(eye.w.lessThan(0), middle.distance(eye.xyz), eye.w).div(scale)
    shares.assign(vec2(away).div(level.xy.max(1e-20)).oneMinus().div(level.z).clamp(0, 1))
    If(shares.x.greaterThanEqual(shares.y), () => void size.assign(0)).ElseIf(
      facts.y.equal(0).or(slot.bitAnd(int(facts.y).sub(1)).notEqual(0)),
      () => {
        size.assign(shares.y)
        shares.y.assign(1)
      },
    )
  })
  share.assign(shares)
  If(columns[0].cross(columns[1]).dot(columns[2]).mul(hand).lessThan(0), () => void size.assign(0))
  instance.basis.assign(mat3(...columns.map((column) => column.mul(size))))
}

/** Returns the card's corner and its normal, in the part's space. */
function placeCard({ centre, extents, radius }: Impostor, part: Node, up: string): [Node, Node] {
  const { modelViewMatrix, positionGeometry: corner } = TSL
  const toView = [vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)].map((axis) =>
    modelViewMatrix.mul(vec4(instance.basis.mul(part.mul(vec4(axis, 0)).xyz), 0)).xyz.toVar(),
  )
  const middle = instance.basis.mul(part.mul(vec4(vec3(centre), 1)).xyz).add(instance.position)
  const flat = TSL.cameraProjectionMatrix.mul(vec4(0, 0, 1, 0)).w.equal(0)
  const toEye = select(flat, vec3(0, 0, 1), modelViewMatrix.mul(vec4(middle, 1)).xyz.negate()).toVar()
  const seen = vec3(...toView.map((axis) => axis.dot(toEye)))
    .add(vec3(0, 0, 1e-12))
    .normalize()
    .toVar()
  const steps = vec2(TSL.atan(seen.x, seen.z), seen.y.negate().clamp(-1, 1).acos()).div(STEP).add(0.5).floor().toVar()
  const [round, rise] = [steps.x.mul(STEP), steps.y.mul(STEP)]
  const front = vec3(rise.sin().mul(round.sin()), rise.cos().negate(), rise.sin().mul(round.cos())).toVar()
  const right = vec3(round.cos(), 0, round.sin().negate()).toVar()
  const along = (axis: Node, part: Node): Node =>
    axis
      .mul(
        axis
          .abs()
          .dot(vec3(extents))
          .clamp(radius / PICTURE, radius),
      )
      .mul(part)
      .mul(MARGIN)
  picture.assign(
    vec2(select(steps.x.lessThan(0), steps.x.add(COLUMNS), steps.x), steps.y).add(corner.xy.mul(0.5).add(0.5)),
  )
  const above = vec3(0, +(up === 'y'), +(up === 'z')).mul(toView[0].length().mul(radius * MARGIN))
  top.assign(TSL.modelWorldMatrix.mul(vec4(middle.add(above), 1)).xyz)
  for (const [i, axis] of axes.entries()) axis.assign(toView[i])
  return [
    vec3(centre)
      .add(along(right, corner.x))
      .add(along(front.cross(right), corner.y)),
    front,
  ]
}

function sway({ wind, up }: PlantInputs, position: Node): void {
  const { push, drift }: Node = wind
  const at = instance.position[up === 'y' ? 'xz' : 'xy'].sub(drift.xy)
  const gust = TSL.add(...GUST_WAVES.map((wave) => at.dot(vec2(...wave)).sin()))
    .mul(0.15)
    .add(0.55)
  const flutter = drift.z
    .add(instance.random.mul(Math.PI * 2))
    .sin()
    .mul(0.2)
    .add(1)
  const height = position[up].sub(instance.position[up]).toVar()
  const bend = push.mul(gust.mul(flutter)).mul(instance.local[up].max(0).mul(drift.w)).toVar()
  position.addAssign(bend.mul(height))
  position[up].subAssign(height.mul(bend.dot(bend).mul(0.5).min(0.5)))
}

function shapePlant(inputs: PlantInputs, builder: Node): Node {
  const [part, partNormal] = [TSL.uniform(inputs.part), TSL.uniform(inputs.partNormal)]
  readInstance(inputs)
  const [vertex, facing] = inputs.impostor
    ? placeCard(inputs.impostor, part, inputs.up)
    : [TSL.positionGeometry, TSL.normalLocal]
  instance.local.assign(part.mul(vec4(vertex, 1)).xyz)
  const position = instance.basis.mul(instance.local).add(instance.position).toVar()
  if (inputs.wind) sway(inputs, position)
  const [x, y, z] = [vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)].map((axis) => instance.basis.mul(axis).toVar())
  TSL.normalLocal.assign(mat3(y.cross(z), z.cross(x), x.cross(y)).mul(partNormal.mul(facing)).mul(inputs.hand))
  if (builder.hasGeometryAttribute('tangent'))
    TSL.tangentLocal.assign(instance.basis.mul(part.mul(vec4(TSL.tangentLocal, 0)).xyz))
  return position
}

function pictureNodes({ colours, normals, glow }: Impostor): Nodes {
  const pixel = picture
    .dFdx()
    .length()
    .mul(picture.dFdy().length())
    .mul(PICTURE * PICTURE)
  const mip = pixel.log2().mul(0.5).clamp(0, COARSEST_MIP)
  // Here a render target's first row is its top.
  const uv = vec2(picture.x.div(COLUMNS), picture.y.div(ROWS).oneMinus())
  const [colour, turn] = [colours, normals].map((texture) => TSL.texture(texture, uv).level(mip))
  return {
    mask: colour.a.greaterThanEqual(0.5),
    shadedAt: top,
    tint: colour.rgb.div(colour.a),
    glow: glow && TSL.texture(glow, uv).level(mip).rgb.div(colour.a),
    normal: () =>
      mat3(...axes)
        .mul(turn.rgb.mul(2).sub(turn.a))
        .normalize(),
  }
}

export const dressPlant = (inputs: PlantInputs): Dress =>
  dressWith((clips) => {
    const own = inputs.impostor && pictureNodes(inputs.impostor)
    const noise = TSL.screenCoordinate.xy.floor().dot(vec2(0.7548777, 0.5698403)).fract().mul(0.9999)
    const kept = clips ? noise.greaterThanEqual(share.x).and(noise.lessThan(share.y)) : undefined
    return {
      ...own,
      shape: (builder) => shapePlant(inputs, builder),
      mask: kept && own ? own.mask.and(kept) : (kept ?? own?.mask),
    }
  })

export const showNormals = (material: Material): Material =>
  Object.assign(material, {
    outputNode: vec4(TSL.varying(TSL.normalGeometry).normalize().mul(TSL.faceDirection).mul(0.5).add(0.5), 1),
  })
