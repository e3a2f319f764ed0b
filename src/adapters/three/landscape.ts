import type { World } from 'bitecs'
import { BufferAttribute, InstancedBufferGeometry, type Material, MathUtils, Vector2, Vector3 } from 'three'
import { componentsOf, optionsOf, type Vector } from '../../api/index.js'
import { GroundTextureBuffers, LandscapeBuffers } from '../../gpu.js'
import { checkOptions, refuse } from '../../util/checks.js'
import { createTies, endAll, tie } from '../bound.js'
import { type GroundLayer, readLayers } from './layers.js'
import { createRecordsMesh, freeMeshes } from './records-mesh.js'
import { blankTexture, type Textures, textureFor } from './textures.js'
import { addShown, type Shown, type View, viewOf } from './view.js'

export interface GroundMaterials {
  /** A ground texture, whose colours multiply the rest. */
  imagery?: number
  /** A ground texture, whose four channels lay layers 1 to 4 over layer 0. */
  weights?: number
  /** Up to five. */
  layers?: readonly GroundLayer[]
}

function bindTexture(view: View, textures: Textures, land: number, name: string, texture: number) {
  const { world, backend } = view
  const buffers = new GroundTextureBuffers(world, texture)
  const across = optionsOf(world).up === 'y' ? 'z' : 'y'
  if (componentsOf(world).GroundTexture.landscape[texture] !== land)
    refuse(name, texture, `a ground texture of the landscape ${land}`)
  const inputs = {
    texels: backend.uniform(textureFor(backend, textures, buffers.texels)),
    table: backend.uniform(textureFor(backend, textures, buffers.table)),
    offset: backend.uniform(new Vector2()),
  }
  return {
    inputs,
    update(): void {
      buffers.update()
      inputs.texels.value = textureFor(backend, textures, buffers.texels)
      inputs.table.value = textureFor(backend, textures, buffers.table)
    },
    place: (origin: Vector) =>
      inputs.offset.value.set(origin.x - buffers.origin.x, origin[across] - buffers.origin[across]),
  }
}

/** The options `color` and `uniforms` are the backend's to read. */
export function showGround(world: World, land: number, material: Material, options: GroundMaterials): Shown {
  const view = viewOf(world)
  const { backend } = view
  checkOptions('the ground', options, ['color', 'uniforms', 'imagery', 'weights', 'layers'])
  const { imagery: photo, weights: soil, layers: given = [], ...colouring } = options
  const buffers = new LandscapeBuffers(world, land, { maxTextureSize: backend.maxTextureSize })
  const layers = readLayers(given).map((layer) => ({ ...layer, offset: backend.uniform(new Vector3()) }))
  if (soil !== undefined && layers.length < 2) refuse('layers', given, 'two or more, for weights to choose among')
  const textures: Textures = new Map()
  const [imagery, weights] = Object.entries({ imagery: photo, weights: soil }).map(([name, texture]) =>
    texture === undefined ? undefined : bindTexture(view, textures, land, name, texture),
  )
  const vertices = new BufferAttribute(buffers.grid.vertices, 3)
  const geometry = new InstancedBufferGeometry().setIndex(new BufferAttribute(buffers.grid.indices, 1))
  // Without a normal attribute three.js would shade it flat.
  geometry.setAttribute('position', vertices).setAttribute('normal', vertices)
  const samplers = [backend.uniform(blankTexture()), backend.uniform(blankTexture())] as const
  const inputs = { heights: samplers[0], nodes: samplers[1], imagery: imagery?.inputs, weights: weights?.inputs }
  const ground = createRecordsMesh(view, textures, {
    geometry,
    look: { material },
    dress: backend.ground({ ...inputs, up: optionsOf(world).up, layers, colouring }),
    shared: buffers.heights,
    samplers,
    recordsFor: (viewer) => buffers.recordsFor(viewer),
    prepare(origin) {
      const { euclideanModulo: less } = MathUtils
      imagery?.place(origin)
      weights?.place(origin)
      for (const { offset, size } of layers)
        offset.value.set(less(origin.x, size), less(origin.y, size), less(origin.z, size))
    },
  })
  ground.dress(buffers.clips)
  const update = (): void => {
    buffers.update()
    imagery?.update()
    weights?.update()
    ground.dress(buffers.clips)
  }
  const ties = createTies<Shown>(world, (thing) => thing.dispose())
  const shown = addShown(view, update, () => {
    freeMeshes([ground], textures)
    endAll(ties)
  })
  tie(ties, land, shown, () => true)
  return shown.add(ground.mesh)
}
