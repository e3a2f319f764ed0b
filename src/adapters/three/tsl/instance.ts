import { property } from 'three/tsl'
import type { Node } from 'three/webgpu'

/** The instance that a batch's material is drawing, in the vertex stage. Wrap one in `varying` to use it for colour. */
export const nearlands: {
  readonly basis: Node<'mat3'>
  readonly position: Node<'vec3'>
  readonly place: Node<'vec3'>
  readonly local: Node<'vec3'>
  readonly custom: Node<'vec4'>
  readonly random: Node<'float'>
} = {
  basis: property('mat3', 'nearlandsBasis'),
  position: property('vec3', 'nearlandsPosition'),
  place: property('vec3', 'nearlandsPlace'),
  local: property('vec3', 'nearlandsLocal'),
  custom: property('vec4', 'nearlandsCustom'),
  random: property('float', 'nearlandsRandom'),
}
