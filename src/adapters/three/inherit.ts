import { Material, MathUtils } from 'three'
import { refuse } from '../../util/checks.js'

const forwarded = (material: Material, name: 'side' | 'version'): PropertyDescriptor => ({
  get: () => material[name],
  set: (value) => Object.assign(material, { [name]: value }),
})

/** A material that inherits from the game's, so that later changes show, but that a renderer takes for one of its own. */
export function inherit(material: Material): Material {
  if (!material?.isMaterial) refuse('material', material, "one of three's materials")
  return Object.create(material, {
    id: { value: (new Material() as Material & { id: number }).id },
    uuid: { value: MathUtils.generateUUID(), writable: true },
    _listeners: { value: {}, writable: true },
    // The renderer writes these two, which would hide the game's own from then on.
    side: { ...forwarded(material, 'side'), enumerable: true },
    version: forwarded(material, 'version'),
    // The game may have asked three for less, at which the ground would tear.
    precision: { value: 'highp', writable: true },
  })
}

export const eachMaterial = (material: Material | Material[], make: (one: Material) => Material) =>
  Array.isArray(material) ? material.map(make) : make(material)
