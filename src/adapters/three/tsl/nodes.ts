// TSL, without its declarations' types. Those change with each revision, and checking them takes minutes.

import type { IUniform, Material, Texture } from 'three'
import * as typed from 'three/tsl'
import { refuse } from '../../../util/checks.js'
import type { Dress } from '../backend.js'
import { eachMaterial, inherit } from '../inherit.js'

// biome-ignore lint/suspicious/noExplicitAny: a node has every method and swizzle of TSL
export type Node = any

export const TSL: Node = typed

/** The texel with this index, in a texture of this width. */
export const fetch = (texture: IUniform<Texture>, width: number, index: Node): Node =>
  fetchAt(texture, TSL.int(index).bitAnd(width - 1), TSL.int(index).shiftRight(Math.log2(width)))

export const fetchAt = (texture: IUniform<Texture>, column: Node, row: Node): Node =>
  (texture as Node).load(TSL.ivec2(column, row)).toVar()

/** What goes into the game's material. `shape` returns the vertex's position, and sets its normal. */
export interface Nodes {
  shape?(builder: Node): Node
  /** Pixels for which this is false are discarded. */
  mask?: Node
  tint?: Node
  glow?: Node
  /** Each gets what the material would have had. */
  normal?(own: Node): Node
  roughness?(own: Node): Node
  uv?: Node
  /** The place in the world whose shadow it takes. */
  shadedAt?: Node
}

/** Tells three's velocity where a vertex was. The mesh's origin jumps with the eye, while what it draws stands still. */
function setupPosition(this: object, builder: Node): Node {
  const position = Object.getPrototypeOf(this).setupPosition.call(this, builder)
  const zero = TSL.vec4(0, 0, 0, 1)
  const jump = TSL.modelWorldMatrix.mul(zero).sub(TSL.velocity.previousModelWorldMatrix.mul(zero))
  TSL.positionPrevious.assign(TSL.positionLocal.add(jump.xyz))
  return position
}

export function withNodes(
  material: Material,
  { shape, mask, tint, glow, normal, roughness, uv, shadedAt }: Nodes,
): Material {
  const [own, given]: Node[] = [inherit(material), material]
  if ('isShaderMaterial' in material) refuseShader(material)
  const shaped = (after: Node): Node =>
    TSL.Fn((builder: Node) => {
      TSL.positionLocal.assign(shape?.(builder))
      return after ?? TSL.positionLocal
    })()
  if (shape) Object.assign(own, { positionNode: shaped(given.positionNode), setupPosition })
  if (shape && given.castShadowPositionNode) own.castShadowPositionNode = shaped(given.castShadowPositionNode)
  if (mask) own.maskNode = given.maskNode ? mask.and(given.maskNode) : mask
  if (mask && given.maskShadowNode) own.maskShadowNode = mask.and(given.maskShadowNode)
  if (tint) own.colorNode = TSL.vec4(given.colorNode ?? TSL.materialColor).mul(TSL.vec4(tint, 1))
  if (glow && 'emissive' in material) own.emissiveNode = TSL.materialEmissive.mul(glow)
  if (shadedAt) own.receivedShadowPositionNode = shadedAt
  if (normal) own.normalNode = normal(given.normalNode ?? TSL.materialNormal)
  if (roughness && 'roughness' in material) own.roughnessNode = roughness(given.roughnessNode ?? TSL.materialRoughness)
  // The view and the mesh's origin are multiplied in float64, or the picture would shake far from the world's origin.
  const context = { modelViewMatrix: TSL.highpModelViewMatrix, ...(uv && { getUV: () => uv }) }
  own.contextNode = TSL.context({ ...given.contextNode?.getFlowContextData(), ...context })
  // three tells programs apart by a material's own properties, and this one's are inherited.
  own.customProgramCacheKey = () => `${own.uuid} ${material.version}`
  return own
}

const refuseShader = ({ type }: Material): never =>
  refuse('material', type, 'one that WebGPURenderer can draw, which GLSL is not')

export const dressWith =
  (nodesFor: (clips: boolean) => Nodes): Dress =>
  (mesh, look, clips) => {
    mesh.material = eachMaterial(look.material, (material) => withNodes(material, nodesFor(clips)))
    return [mesh.material].flat()
  }
