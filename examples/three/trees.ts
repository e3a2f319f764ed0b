// A pine at each level of detail. The thinned levels have broader ones, to keep the cover.
import {
  type BufferGeometry,
  Color,
  ConeGeometry,
  CylinderGeometry,
  Float32BufferAttribute,
  Mesh,
  MeshLambertMaterial,
} from 'three'
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js'

export const PINE = {
  box: [-16, -2, -16, 16, 24, 16],
  lodDistances: [350, 1200, 3000, 8000, 20_000],
  lodKeep: [1, 1, 1, 1 / 4, 1 / 32],
  lodFade: 0.3,
}

function painted(geometry: BufferGeometry, low: string, high: string): BufferGeometry {
  const { position } = geometry.attributes
  const colours = Array.from({ length: position.count }, (_, i) =>
    new Color(low).lerp(new Color(high), Math.max(position.getY(i), 0) / 20).toArray(),
  )
  return geometry.setAttribute('color', new Float32BufferAttribute(colours.flat(), 3))
}

function pine(tiers: number, sides: number, radius: number): BufferGeometry {
  const crown = Array.from({ length: tiers }, (_, tier) => {
    const foot = tiers > 1 ? 2.5 + (tier / tiers) * 15 : 0
    const height = Math.min(20 - foot, 26 / tiers + 2)
    const cone = new ConeGeometry(radius * (1 - (0.75 * tier) / tiers), height, sides, 1, tiers < 3)
    return painted(cone.rotateY(tier).translate(0, foot + height / 2, 0), '#22492b', '#5c8a3c')
  })
  const trunk = painted(new CylinderGeometry(0.3, 0.5, 6, 5, 1, true).translate(0, 1, 0), '#4d3826', '#4d3826')
  return mergeGeometries(tiers > 1 ? [...crown, trunk] : crown)
}

const material = new MeshLambertMaterial({ vertexColors: true })
// Each tree gets a tint of its own, by the way it is turned.
material.onBeforeCompile = (shader) => {
  shader.vertexShader = shader.vertexShader.replace(
    '#include <color_vertex>',
    '$&\nvColor.rgb *= 1.0 + vec3(0.55, 0.25, 0.0) * normalize(nearlands.basis[0] + 1e-6).x;',
  )
}

export const pines = [pine(5, 8, 4.6), pine(2, 5, 4.6), pine(1, 4, 5), pine(1, 3, 9), pine(1, 3, 16)].map(
  (geometry) => new Mesh(geometry, material),
)
