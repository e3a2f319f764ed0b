// What all meshes share: the passes that they are drawn in, the camera's uniforms, and the textures.

import type { Vector } from 'nearlands'
import {
  BufferImageSource,
  CanvasSource,
  Container,
  type Geometry,
  GlProgram,
  Mesh,
  Shader,
  State,
  type TextureSource,
  UniformGroup,
} from 'pixi.js'
import { GRAIN_SIZE, paintAtlas, paintGrain } from '../art/atlas.js'
import { writeMatrix } from '../game/camera.js'
import { Position } from '../game/components.js'
import type { Game } from '../game/state.js'
import { GLOW, GROUND, LINES, SHADOW, SKY, type Source, SPRITE } from './shaders.js'

export type Drawn = Mesh<Geometry, Shader>

interface Pass {
  container: Container
  program: GlProgram
  state: State
}

/**
 * In order. Pixi's own sprites ignore depth, so everything is a mesh that is tested against it. Shadows come straight
 * after the ground: hills hide them, and all else stands on them.
 */
const PASSES = {
  ground: { source: GROUND, blend: false, depthMask: true, culling: true },
  sky: { source: SKY, blend: false, depthMask: false },
  shadows: { source: SHADOW, blend: true, depthMask: false },
  things: { source: SPRITE, blend: true, depthMask: true },
  plants: { source: SPRITE, blend: true, depthMask: true },
  glows: { source: GLOW, blend: true, depthMask: false },
  wires: { source: LINES, blend: false, depthMask: false },
  marks: { source: LINES, blend: false, depthMask: false, depthTest: false },
} satisfies Record<string, Partial<State> & { source: Source }>

export type PassName = keyof typeof PASSES

const vector = (length: number): { value: Float32Array; type: 'vec3<f32>' } => ({
  value: new Float32Array(length),
  type: 'vec3<f32>',
})
const AT_THE_EYE: Vector = { x: 0, y: 0, z: 0 }

export interface Stage {
  root: Container
  passes: Record<PassName, Pass>
  camera: UniformGroup
  textures: Record<string, TextureSource>
  /** By sprite, its place in the atlas. */
  areas: number[][]
}

/** Bytes that are data, not colours: their alpha must not scale the rest. */
export const dataTexture = (resource: Uint8Array, size: number, repeats = false): TextureSource =>
  new BufferImageSource({
    resource,
    width: size,
    height: size,
    format: 'rgba8unorm',
    alphaMode: 'no-premultiply-alpha',
    addressMode: repeats ? 'repeat' : 'clamp-to-edge',
  })

export function createStage(): Stage {
  const root = new Container({ eventMode: 'none' })
  const passes = Object.entries(PASSES).map(([name, { source, ...flags }]) => {
    const state = Object.assign(new State(), { depthTest: true }, flags)
    return [name, { container: root.addChild(new Container()), program: GlProgram.from(source), state }]
  })
  const { canvas, areas } = paintAtlas()
  return {
    root,
    areas,
    passes: Object.fromEntries(passes),
    camera: new UniformGroup({
      uMatrix: { value: new Float32Array(16), type: 'mat4x4<f32>' },
      uHero: vector(3),
      uViewer: vector(3),
      uLean: { value: new Float32Array(2), type: 'vec2<f32>' },
      uTime: { value: 0, type: 'f32' },
      uHaze: { value: 0, type: 'f32' },
      uZoom: { value: 0, type: 'f32' },
      uBrightness: { value: 1, type: 'f32' },
    }),
    textures: {
      uAtlas: new CanvasSource({ resource: canvas, autoGenerateMipmaps: true, mipmapFilter: 'nearest' }),
      uGrain: dataTexture(paintGrain(), GRAIN_SIZE, true),
    },
  }
}

function fromEye(eye: Vector, x: number, y: number, z: number, out: Float32Array): void {
  out[0] = x - eye.x
  out[1] = y - eye.y
  out[2] = z - eye.z
}

export function aimStage({ camera: group }: Stage, { camera, hero, viewpoint, time, haze }: Game): void {
  const uniforms = group.uniforms as Record<`u${'Matrix' | 'Hero' | 'Viewer' | 'Lean'}`, Float32Array> &
    Record<`u${'Time' | 'Haze' | 'Zoom'}`, number>
  writeMatrix(camera, AT_THE_EYE, uniforms.uMatrix)
  fromEye(camera.eye, Position.x[hero], Position.y[hero], Position.z[hero], uniforms.uHero)
  fromEye(camera.eye, viewpoint.eye[0], viewpoint.eye[1], viewpoint.eye[2], uniforms.uViewer)
  // Pictures lean back part of the way to the camera, so that they neither look flat nor lie down.
  uniforms.uLean[0] = Math.sin(camera.pitch * 0.6)
  uniforms.uLean[1] = Math.cos(camera.pitch * 0.6)
  uniforms.uTime = time
  uniforms.uHaze = haze
  uniforms.uZoom = camera.distance
}

export function addMesh(stage: Stage, pass: PassName, geometry: Geometry, textures = stage.textures): Drawn {
  const { container, program, state } = stage.passes[pass]
  const own = new UniformGroup({ uOrigin: vector(3), uThinning: { value: 1, type: 'f32' } })
  const used = Object.entries(textures).filter(([name]) => program.fragment?.includes(name))
  const shader = new Shader({
    glProgram: program,
    resources: { camera: stage.camera, own, ...Object.fromEntries(used) },
  })
  return container.addChild(new Mesh({ geometry, shader, state, visible: false }))
}

/** Places a mesh for this frame. Pixi takes a count of 0 to mean all, so an empty mesh is hidden. */
export function showMesh(mesh: Drawn, game: Game, origin: Vector, indexCount: number, thinning = 1e4): void {
  mesh.visible = indexCount > 0
  if (!mesh.visible || !mesh.shader) return
  const { uniforms } = mesh.shader.resources.own
  fromEye(game.camera.eye, origin.x, origin.y, origin.z, uniforms.uOrigin)
  uniforms.uThinning = thinning
  mesh.geometry.indexCount = indexCount
}

/** Frees meshes with their shaders and geometries. They may share vertices. */
export function destroyMeshes(...meshes: Drawn[]): void {
  const buffers = new Set(meshes.flatMap(({ geometry }) => geometry.buffers))
  for (const geometry of new Set(meshes.map((mesh) => mesh.geometry))) geometry.destroy()
  for (const buffer of buffers) buffer.destroy()
  for (const mesh of meshes) {
    mesh.shader?.destroy()
    mesh.destroy()
  }
}
