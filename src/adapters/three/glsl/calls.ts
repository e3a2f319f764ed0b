// The calls whose types or checks are this renderer's own.

import type { World } from 'bitecs'
import { type Material, type Mesh, type Object3D, REVISION, type WebGLRenderer } from 'three'

import { refuse } from '../../../util/checks.js'
import { checkVersion } from '../../versions.js'
import { type Baker, bakeImpostor } from '../impostor.js'
import { showGround } from '../landscape.js'
import { showPatchesWith } from '../patches.js'
import { createView, type Shown } from '../view.js'
import { backendFor } from './backend.js'
import type { GroundOptions } from './ground.js'
import { showNormals } from './plant.js'

/** The first revision that uploads parts of a texture. */
const LEAST_REVISION = 177

function checkRenderer(renderer: WebGLRenderer): void {
  checkVersion('three', `0.${REVISION}`, 0, LEAST_REVISION)
  if (!renderer?.properties)
    refuse('renderer', renderer, 'a WebGLRenderer (for a WebGPURenderer, import nearlands/three-webgpu)')
}

/** Returns the world's view. Add it to the scene, and leave it at the origin. */
export function attachThree(world: World, renderer: WebGLRenderer): Shown {
  checkRenderer(renderer)
  return createView(world, renderer, backendFor(renderer))
}

/** Draws a landscape in one call, with shadows cast and received. It goes with the landscape's entity. */
export const showLandscape = (world: World, land: number, material: Material, options: GroundOptions = {}): Shown =>
  showGround(world, land, material, options)

/** Draws the `Terrain` patches that the cameras see, in one call each. */
export const showPatches = (
  world: World,
  material: Material,
  options: Pick<GroundOptions, 'color' | 'uniforms'> = {},
): Shown => showPatchesWith(world, material, options)

/** A mesh of one quad, for a far level in `showBatch`, that shows a model from any side. Disposing of its geometry frees its pictures. */
export function impostorOf(renderer: WebGLRenderer, model: Object3D): Mesh {
  checkRenderer(renderer)
  return bakeImpostor(renderer as Baker, model, showNormals)
}
