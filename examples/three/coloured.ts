import { type BufferGeometry, Color, Float32BufferAttribute } from 'three'

/** Gives all of a geometry one vertex colour, so that a model of many parts takes one draw call. */
export function coloured(geometry: BufferGeometry, colour: string): BufferGeometry {
  const colours = Array.from({ length: geometry.attributes.position.count }, () => new Color(colour).toArray())
  return geometry.setAttribute('color', new Float32BufferAttribute(colours.flat(), 3))
}
