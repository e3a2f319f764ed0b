// Pines and grass: their models, and where they grow.
import type { World } from 'bitecs'
import { addScatter, type Rebuilder } from 'nearlands'
import { impostorOf, showBatch } from 'nearlands/three'
import {
  BufferGeometry,
  Color,
  ConeGeometry,
  CylinderGeometry,
  Float32BufferAttribute,
  Group,
  MathUtils,
  Mesh,
  MeshLambertMaterial,
  type WebGLRenderer,
} from 'three'
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js'
import { TREE_LINE, woodsAt } from './ground.js'

const { seededRandom: random } = MathUtils

function painted(geometry: BufferGeometry, low: string, high: string): BufferGeometry {
  const { position } = geometry.attributes
  geometry.computeBoundingBox()
  const { min, max } = geometry.boundingBox ?? { min: { y: 0 }, max: { y: 1 } }
  const colours = Array.from({ length: position.count }, (_, i) =>
    new Color(high).lerp(new Color(low), MathUtils.inverseLerp(max.y, min.y, position.getY(i))).toArray(),
  )
  return geometry.setAttribute('color', new Float32BufferAttribute(colours.flat(), 3))
}

/** Tiers of boughs, whose tips stand out and hang down. */
function pine(tiers: number, boughs: number): BufferGeometry {
  const crown = Array.from({ length: tiers }, (_, tier) => {
    const foot = 3.5 + (tier / tiers) * 14.5
    const height = Math.min(20 - foot, 22 / tiers + 1.6)
    const cone = new ConeGeometry(4.3 * (1 - (0.85 * tier) / tiers), height, boughs * 2, 1, true)
    const { position } = cone.attributes
    for (let i = boughs * 2 + 2; i < position.count; i += 2)
      position.setXYZ(i, position.getX(i) * 0.62, position.getY(i) + 0.7, position.getZ(i) * 0.62)
    return painted(cone.rotateY(tier * 2.4).translate(0, foot + height / 2, 0), '#4f7d36', '#1d4027')
  })
  const trunk = painted(new CylinderGeometry(0.15, 0.5, 14, 6, 1, true).translate(0, 6, 0), '#6b4c33', '#3a2a1d')
  return mergeGeometries([...crown, trunk])
}

/** Blades that face both ways, and are lit as the ground is. */
function tuft(blades: number, width: number): BufferGeometry {
  const corners = Array.from({ length: blades }, () => {
    const [x, z, turn, height] = [random() * 1.6 - 0.8, random() * 1.6 - 0.8, random() * 7, 0.3 + random() * 0.4]
    const [dx, dz] = [Math.cos(turn) * width, Math.sin(turn) * width]
    const [left, right, tip] = [
      [x - dx, -0.1, z - dz],
      [x + dx, -0.1, z + dz],
      [x + Math.sin(turn) * 0.2, height, z - Math.cos(turn) * 0.2],
    ]
    return [left, right, tip, right, left, tip].flat()
  }).flat()
  const geometry = new BufferGeometry().setAttribute('position', new Float32BufferAttribute(corners, 3))
  geometry.setAttribute(
    'normal',
    new Float32BufferAttribute(
      corners.map((_, i) => +(i % 3 === 1)),
      3,
    ),
  )
  return painted(geometry, '#44631f', '#a9c257')
}

// #region tint
/** Gives each plant a tint of its own. */
function tinted(mesh: Mesh): Mesh {
  ;(mesh.material as MeshLambertMaterial).onBeforeCompile = (shader) => {
    const tint = 'tint = 1.0 + vec3(0.9, 0.45, 0.1) * (nearlands.random - 0.45);'
    shader.vertexShader = `varying vec3 tint;\n${shader.vertexShader.replace('#include <begin_vertex>', `$&\n${tint}`)}`
    shader.fragmentShader = `varying vec3 tint;\n${shader.fragmentShader.replace('#include <color_fragment>', '$&\ndiffuseColor.rgb *= tint;')}`
  }
  return mesh
}
// #endregion

const meshOf = (geometry: BufferGeometry, side: 0 | 2 = 0): Mesh =>
  tinted(new Mesh(geometry, new MeshLambertMaterial({ vertexColors: true, side })))

export function showPlants(world: World, renderer: WebGLRenderer): void {
  const [near, middle] = [meshOf(pine(9, 8), 2), meshOf(pine(5, 5), 2)]
  // The thinned levels draw a grove for each tree, to keep the cover.
  const groveOf = (count: number, radius: number): Mesh => {
    const trees = Array.from({ length: count }, (_, i) =>
      middle
        .clone()
        .rotateY(i * 2.4)
        .translateX(radius * Math.sqrt(i / count)),
    )
    return tinted(impostorOf(renderer, new Group().add(...trees)))
  }
  // #region batches
  const wind = { direction: { x: 1, z: 0.4 }, strength: 0.03 }
  const models = [near, middle, tinted(impostorOf(renderer, near)), groveOf(4, 14), groveOf(9, 34)]
  showBatch(world, 'pine', models, { shadows: 3, wind })
  showBatch(world, 'grass', [meshOf(tuft(44, 0.03)), meshOf(tuft(20, 0.08))], {
    shadows: 0,
    wind: { ...wind, strength: 0.5 },
  })
  // #endregion
}

export function addPlants(world: World, land: number, builder: Rebuilder): void {
  addScatter(world, land, {
    batch: 'pine',
    box: [-36, -2, -36, 36, 24, 36],
    lodDistances: [120, 400, 2500, 7000, 20_000],
    lodKeep: [1, 1, 1, 1 / 4, 1 / 32],
    lodFade: 0.25,
    density: 0.007,
    slope: [0, 36],
    height: [8, TREE_LINE],
    scale: [0.6, 1.4],
    mask: woodsAt,
    builder,
  })
  addScatter(world, land, {
    batch: 'grass',
    box: [-1.2, -0.2, -1.2, 1.2, 0.8, 1.2],
    lodDistances: [28, 90],
    lodKeep: [1, 1 / 2],
    lodFade: 0.4,
    density: 0.8,
    slope: [0, 33],
    height: [5, TREE_LINE],
    scale: [0.6, 1.2],
    lean: 1,
    builder,
  })
}
