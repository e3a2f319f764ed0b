import type { World } from 'bitecs'
import { BufferAttribute, InstancedBufferGeometry, type Material } from 'three'
import { optionsOf } from '../../api/index.js'
import { LANDSCAPE_GLSL, LandscapeBuffers } from '../../gpu.js'
import { createTies, endAll, tie } from '../bound.js'
import { type GroundOptions, type Patch, withGround } from './materials.js'
import { createRecordsMesh, freeMeshes, type Textures } from './records-mesh.js'
import { addShown, type Shown, viewOf } from './view.js'

const MAIN = `
NearlandsGround nearlandsPoint = nearlandsGround(position);
vec3 position = nearlandsPoint.position;
vec3 normal = nearlandsPoint.normal;`

/** Draws a landscape in one call, with shadows cast and received. It goes with the landscape's entity. */
export function showLandscape(world: World, land: number, material: Material, options: GroundOptions = {}): Shown {
  const view = viewOf(world)
  const buffers = new LandscapeBuffers(world, land)
  const vertices = new BufferAttribute(buffers.grid.vertices, 3)
  const geometry = new InstancedBufferGeometry().setIndex(new BufferAttribute(buffers.grid.indices, 1))
  // Without a normal attribute three.js would shade it flat.
  geometry.setAttribute('position', vertices).setAttribute('normal', vertices)
  const samplers = [{ value: null }, { value: null }] as const
  const patch: Patch = {
    vertex: [LANDSCAPE_GLSL.vertex, MAIN],
    fragment: [LANDSCAPE_GLSL.fragment, 'nearlandsClipGround();'],
    uniforms: { nearlandsHeights: samplers[0], nearlandsNodes: samplers[1] },
  }
  const textures: Textures = new Map()
  const mesh = createRecordsMesh(view, textures, {
    geometry,
    material,
    patch,
    lit: withGround(patch, optionsOf(world).up, options),
    shared: buffers.heights,
    samplers,
    recordsFor: (viewer) => buffers.recordsFor(viewer),
  })
  const ties = createTies<Shown>(world, (thing) => thing.dispose())
  const shown = addShown(
    view,
    () => buffers.update(),
    () => {
      freeMeshes([mesh], textures)
      endAll(ties)
    },
  )
  tie(ties, land, shown, () => true)
  return shown.add(mesh)
}
