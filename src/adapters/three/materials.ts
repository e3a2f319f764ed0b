// The game's own materials, with nearlands' GLSL in front of theirs.

import { type IUniform, Material, MathUtils } from 'three'
import type { UpAxis } from '../../api/index.js'
import { checkOptions, refuse } from '../../util/checks.js'

export interface GroundOptions {
  /** GLSL that defines `vec3 groundColor(vec3 position, vec3 normal)`, in world space. It multiplies the material's colour. */
  color?: string
  /** The uniforms that it declares. */
  uniforms?: Record<string, IUniform>
}

export interface Patch {
  /** Each shader's declarations, and the statements that open its `main`. */
  vertex: readonly [string, string]
  fragment: readonly [string, string]
  /** Runs once the material's colour is known. */
  tint?: string
  uniforms: Record<string, IUniform>
}

const forwarded = (material: Material, name: 'side' | 'version'): PropertyDescriptor => ({
  get: () => material[name],
  set: (value) => Object.assign(material, { [name]: value }),
})

const MAIN = /void\s+main\s*\(\s*(void)?\s*\)\s*\{/

/**
 * A material that inherits from the game's, so that later changes show, but has uniforms of its own. The patch declares
 * locals named `position` and `normal`, which hide the attributes from all of three's chunks.
 */
export function patched(material: Material, { vertex, fragment, tint = '', uniforms }: Patch): Material {
  if (!material?.isMaterial) refuse('material', material, "one of three's materials")
  const own: Material = Object.create(material, {
    id: { value: (new Material() as Material & { id: number }).id },
    uuid: { value: MathUtils.generateUUID() },
    _listeners: { value: {} },
    // The renderer writes these two, which would hide the game's own from then on.
    side: forwarded(material, 'side'),
    version: forwarded(material, 'version'),
  })
  // A ShaderMaterial hands its own uniforms to onBeforeCompile.
  if ('uniforms' in material) Object.assign(own, { uniforms: { ...(material.uniforms as object) } })
  own.onBeforeCompile = (shader, renderer) => {
    material.onBeforeCompile(shader, renderer)
    Object.assign(shader.uniforms, uniforms)
    shader.vertexShader = shader.vertexShader.replace(MAIN, (main) => `${vertex[0]}\n${main}\n${vertex[1]}`)
    shader.fragmentShader = shader.fragmentShader
      .replace(MAIN, (main) => `${fragment[0]}\n${main}\n${fragment[1]}`)
      .replace('#include <color_fragment>', (chunk) => `${chunk}\n${tint}`)
  }
  const key = [...vertex, ...fragment, tint].join()
  own.customProgramCacheKey = () => material.customProgramCacheKey() + key
  return own
}

/** Adds a ground's colour, and texture coordinates that are its x and other ground coordinate in the world. */
export function withGround({ vertex, fragment, uniforms }: Patch, up: UpAxis, options: GroundOptions): Patch {
  checkOptions('the ground', options, ['color', 'uniforms'])
  const { color = 'vec3 groundColor(vec3 position, vec3 normal) { return vec3(1.0); }' } = options
  if (!`${color}`.includes('groundColor'))
    refuse('color', color, 'GLSL that defines vec3 groundColor(vec3 position, vec3 normal)')
  const shared = 'varying vec3 nearlandsPlace;\nvarying vec3 nearlandsNormal;'
  return {
    vertex: [
      `${vertex[0]}\n${shared}`,
      `${vertex[1]}
      nearlandsPlace = (modelMatrix * vec4(position, 1.0)).xyz;
      nearlandsNormal = normal;
      vec2 uv = nearlandsPlace.${up === 'y' ? 'xz' : 'xy'};`,
    ],
    fragment: [`${fragment[0]}\n${shared}\n${color}`, fragment[1]],
    tint: 'diffuseColor.rgb *= groundColor(nearlandsPlace, normalize(nearlandsNormal));',
    uniforms: { ...options.uniforms, ...uniforms },
  }
}
