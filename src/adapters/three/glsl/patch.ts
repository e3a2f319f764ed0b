// The game's own materials, with nearlands' GLSL in front of theirs.

import {
  type IUniform,
  type Material,
  type Mesh,
  MeshDepthMaterial,
  MeshDistanceMaterial,
  type Object3D,
  RGBADepthPacking,
  type Scene,
} from 'three'
import type { Dress } from '../backend.js'
import { eachMaterial, inherit } from '../inherit.js'

type Uniforms = Record<string, IUniform>

export interface Patch {
  /** Each shader's declarations, and the statements that open its `main`. */
  vertex: readonly [string, string]
  fragment: readonly [string, string]
  /** By the name of a chunk of three's shaders: what runs after it. */
  after?: Record<string, string>
  uniforms: Uniforms
}

export const float = (value: number): string => value.toExponential(8)
export const vector = (values: readonly number[]): string => `vec${values.length}(${values.map(float).join(', ')})`

const MAIN = /void\s+main\s*\(\s*(void)?\s*\)\s*\{/
/** By a material of the game's: the uniforms of each that inherits from it. */
const heirs = new WeakMap<Material, Map<Material, Uniforms>>()

/** A game keeps the uniforms that its `onBeforeCompile` made last, so every mesh of that material must read those. */
function shareUniforms(material: Material, own: Material, uniforms: Uniforms, before: Uniforms): void {
  const all = heirs.get(material) ?? new Map<Material, Uniforms>()
  const added = Object.fromEntries(Object.entries(uniforms).filter(([name, uniform]) => uniform !== before[name]))
  heirs.set(material, all.set(own, uniforms))
  for (const others of all.values()) Object.assign(others, added)
}

/** The patch declares locals named `position` and `normal`, which hide the attributes from all of three's chunks. */
export function patched(material: Material, { vertex, fragment, after = {}, uniforms }: Patch, clips = true): Material {
  const own = inherit(material)
  const defines = clips ? '' : '#define NEARLANDS_NO_DISCARD'
  const splice = (source: string, declarations: string, opening: string): string =>
    source
      .replace(MAIN, (main) => `\n${declarations}\n${main}\n${opening}`)
      .replace(/#include <(\w+)>/g, (chunk, name) => `${chunk}\n${after[name] ?? ''}`)
  // A ShaderMaterial hands its own uniforms to onBeforeCompile.
  if ('uniforms' in material) Object.assign(own, { uniforms: { ...(material.uniforms as object) } })
  own.onBeforeCompile = (shader, renderer) => {
    const before = { ...shader.uniforms }
    material.onBeforeCompile(shader, renderer)
    shareUniforms(material, own, shader.uniforms, before)
    Object.assign(shader.uniforms, uniforms)
    shader.vertexShader = splice(shader.vertexShader, vertex[0], vertex[1])
    shader.fragmentShader = splice(shader.fragmentShader, `${defines}\n${fragment[0]}`, fragment[1])
  }
  own.addEventListener('dispose', () => heirs.get(material)?.delete(own))
  const key = [defines, ...vertex, ...fragment, ...Object.values(after)].join()
  own.customProgramCacheKey = () => material.customProgramCacheKey() + key
  return own
}

function overrideOf(mesh: Mesh): Material | null | undefined {
  let root: Object3D = mesh
  while (root.parent) root = root.parent
  return (root as Scene).overrideMaterial
}

/** `shape` is for the passes that need no colour, and `lit` for the game's own materials. */
export const dressWith =
  (shape: Patch, lit: Patch): Dress =>
  (mesh, look, clips) => {
    const made: Material[] = []
    const make = (material: Material, patch: Patch): Material =>
      made[made.push(Object.assign(patched(material, patch, clips), { allowOverride: false })) - 1]
    let own = eachMaterial(look.material, (material) => make(material, lit))
    // The shadows of three's older revisions read depth that is packed into colours.
    const depth = look.customDepthMaterial ?? new MeshDepthMaterial({ depthPacking: RGBADepthPacking })
    mesh.customDepthMaterial = make(depth, shape)
    mesh.customDistanceMaterial = make(look.customDistanceMaterial ?? new MeshDistanceMaterial(), shape)
    // A pass that overrides all materials would lose the patch, so the mesh answers with a patched one of that pass's.
    const overrides = new WeakMap<Material, Material>()
    const get = (): Mesh['material'] => {
      const override = overrideOf(mesh)
      if (!override || (look.material as Material).allowOverride === false) return own
      if (!overrides.has(override)) overrides.set(override, make(override, shape))
      return overrides.get(override) as Material
    }
    const set = (material: Mesh['material']): void => {
      own = material
    }
    Object.defineProperty(mesh, 'material', { get, set, configurable: true, enumerable: true })
    return made
  }
