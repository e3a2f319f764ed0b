// The calls whose types or checks are this renderer's own.

import type { World } from 'bitecs'
import { type Material, type Mesh, type Object3D, REVISION } from 'three'
import type { WebGPURenderer } from 'three/webgpu'
import { refuse } from '../../../util/checks.js'
import { checkVersion } from '../../versions.js'
import { type Baker, bakeImpostor } from '../impostor.js'
import { showGround } from '../landscape.js'
import { showPatchesWith } from '../patches.js'
import { createView, type Shown } from '../view.js'
import { backendFor } from './backend.js'
import type { GroundOptions } from './ground.js'
import { showNormals } from './plant.js'

/** Node materials change from one revision to the next, and this is the first that was tested. */
const LEAST_REVISION = 188

function checkRenderer(renderer: WebGPURenderer): void {
  checkVersion('three', `0.${REVISION}`, 0, LEAST_REVISION)
  if (!renderer?.isWebGPURenderer)
    refuse('renderer', renderer, 'a WebGPURenderer (for a WebGLRenderer, import nearlands/three)')
  if (!renderer.initialized) refuse('renderer', renderer, 'ready: await renderer.init() first')
}

/** Returns the world's view. Add it to the scene, and leave it at the origin. */
export function attachThree(world: World, renderer: WebGPURenderer): Shown {
  checkRenderer(renderer)
  return createView(world, renderer, backendFor(renderer))
}

/** Draws a landscape in one call, with shadows cast and received. It goes with the landscape's entity. */
export const showLandscape = (world: World, land: number, material: Material, options: GroundOptions = {}): Shown =>
  showGround(world, land, material, options)

/** Draws the `Terrain` patches that the cameras see, in one call each. */
export const showPatches = (world: World, material: Material, options: Pick<GroundOptions, 'color'> = {}): Shown =>
  showPatchesWith(world, material, options)

/** A mesh of one quad, for a far level in `showBatch`, that shows a model from any side. Disposing of its geometry frees its pictures. */
export function impostorOf(renderer: WebGPURenderer, model: Object3D): Mesh {
  checkRenderer(renderer)
  return bakeImpostor(renderer as unknown as Baker, model, showNormals)
}
