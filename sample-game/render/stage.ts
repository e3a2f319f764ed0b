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
  Texture,
  type TextureSource,
  UniformGroup,
} from 'pixi.js'
import { GRAIN_SIZE, paintAtlas, paintGrain } from '../art/atlas.js'
import { FRAMES } from '../art/sprites.js'
import { writeMatrix } from '../game/camera.js'
import { Position } from '../game/components.js'
import { type IsPainted, leanOf } from '../game/pick.js'
import { tierFor } from '../game/scatters.js'
import type { Game } from '../game/state.js'
import { PAINT_SIZE } from '../land/paint.js'
import type { Source } from './shaders/common.js'
import { LINES, PERIOD, SKY } from './shaders/common.js'
import { GROUND, NODES, SOIL } from './shaders/ground.js'
import { GHOST, GLOW, GRASS, shadowOf, spriteOf, THING, WILDS, WOODS } from './shaders/sprites.js'

export type Drawn = Mesh<Geometry, Shader>

/** What draws one part of one game. */
export interface View {
  update(): void
  destroy(): void
}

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
  soil: { source: SOIL, blend: false, depthMask: true, culling: true },
  sky: { source: SKY, blend: false, depthMask: false },
  shade: { source: shadowOf(WOODS), blend: true, depthMask: false },
  shadows: { source: shadowOf(THING), blend: true, depthMask: false },
  things: { source: spriteOf(THING), blend: true, depthMask: true },
  grass: { source: spriteOf(GRASS), blend: true, depthMask: true },
  wilds: { source: spriteOf(WILDS), blend: true, depthMask: true },
  woods: { source: spriteOf(WOODS), blend: true, depthMask: true },
  ghost: { source: GHOST, blend: true, depthMask: false, depthTest: false },
  glows: { source: GLOW, blend: true, depthMask: false },
  nodes: { source: NODES, blend: true, depthMask: false },
  wires: { source: LINES, blend: false, depthMask: false },
  marks: { source: LINES, blend: false, depthMask: false, depthTest: false },
} satisfies Record<string, Partial<State> & { source: Source }>

export type PassName = keyof typeof PASSES

const vector = (length: number): { value: Float32Array; type: 'vec3<f32>' } => ({
  value: new Float32Array(length),
  type: 'vec3<f32>',
})
const SAMPLERS = [
  'nearlandsHeights',
  'nearlandsNodes',
  'nearlandsInstances',
  'nearlandsRuns',
  'uSoilTexels',
  'uSoilTable',
]
const AT_THE_EYE: Vector = { x: 0, y: 0, z: 0 }

export interface Stage {
  root: Container
  passes: Record<PassName, Pass>
  camera: UniformGroup
  textures: Record<string, TextureSource>
  /** By sprite, its place in the atlas. */
  areas: number[][]
  isPainted: IsPainted
}

/** Bytes that are data, not colours: their alpha must not scale the rest. */
const dataTexture = (resource: Uint8Array, size: number, repeats = false): TextureSource =>
  new BufferImageSource({
    resource,
    width: size,
    height: size,
    format: 'rgba8unorm',
    alphaMode: 'no-premultiply-alpha',
    addressMode: repeats ? 'repeat' : 'clamp-to-edge',
  })

export const floatTexture = ({
  data,
  width,
  height,
}: {
  data: Float32Array
  width: number
  height: number
}): BufferImageSource =>
  new BufferImageSource({
    resource: data,
    width,
    height,
    format: 'rgba32float',
    alphaMode: 'no-premultiply-alpha',
    scaleMode: 'nearest',
  })

export function createStage(): Stage {
  const root = new Container({ eventMode: 'none' })
  const passes = Object.entries(PASSES).map(([name, { source, ...flags }]) => {
    const state = Object.assign(new State(), { depthTest: true }, flags)
    return [
      name,
      {
        container: root.addChild(new Container({ visible: name !== 'nodes' })),
        program: GlProgram.from(source),
        state,
      },
    ]
  })
  const { canvas, areas, isPainted } = paintAtlas()
  return {
    root,
    areas,
    isPainted,
    passes: Object.fromEntries(passes),
    camera: new UniformGroup({
      uMatrix: { value: new Float32Array(16), type: 'mat4x4<f32>' },
      uHero: vector(3),
      uTarget: vector(3),
      uPaintCentre: vector(3),
      uSoilOrigin: vector(3),
      uEye: vector(3),
      uWoodsReach: { value: 0, type: 'f32' },
      uNight: { value: 0, type: 'f32' },
      uLean: { value: new Float32Array(2), type: 'vec2<f32>' },
      uTime: { value: 0, type: 'f32' },
      uHaze: { value: 0, type: 'f32' },
      uZoom: { value: 0, type: 'f32' },
      uBrightness: { value: 1, type: 'f32' },
    }),
    textures: {
      uAtlas: new CanvasSource({ resource: canvas, autoGenerateMipmaps: true, mipmapFilter: 'nearest' }),
      uFrames: floatTexture({
        data: Float32Array.from(
          [...areas, ...FRAMES.map(({ width, height, sway }) => [width, height, sway, 0])].flat(),
        ),
        width: FRAMES.length,
        height: 2,
      }),
      uPaint: dataTexture(new Uint8Array(PAINT_SIZE ** 2 * 4), PAINT_SIZE),
      // Until `mirror` has set them.
      ...Object.fromEntries(SAMPLERS.map((name) => [name, Texture.EMPTY.source])),
      uGrain: dataTexture(paintGrain(), GRAIN_SIZE, true),
    },
  }
}

export function fromEye(eye: Vector, x: number, y: number, z: number, out: Float32Array): void {
  out[0] = x - eye.x
  out[1] = y - eye.y
  out[2] = z - eye.z
}

export function aimStage({ camera: group }: Stage, { camera, hero, target, paint, time, night, settings }: Game): void {
  const uniforms = group.uniforms as Record<
    `u${'Matrix' | 'Hero' | 'Target' | 'PaintCentre' | 'Eye' | 'Lean'}`,
    Float32Array
  > &
    Record<`u${'Time' | 'Haze' | 'Zoom' | 'Night' | 'WoodsReach'}`, number>
  writeMatrix(camera, AT_THE_EYE, uniforms.uMatrix)
  fromEye(camera.eye, Position.x[hero], Position.y[hero], Position.z[hero], uniforms.uHero)
  fromEye(camera.eye, target.action === 'chop' ? target.x : 1e9, target.y, target.z, uniforms.uTarget)
  fromEye(camera.eye, paint?.centre.x ?? 0, paint?.centre.y ?? 0, 0, uniforms.uPaintCentre)
  fromEye(AT_THE_EYE, camera.eye.x % PERIOD, camera.eye.y % PERIOD, camera.eye.z, uniforms.uEye)
  uniforms.uLean[0] = Math.sin(leanOf(camera))
  uniforms.uLean[1] = Math.cos(leanOf(camera))
  uniforms.uTime = time
  uniforms.uHaze = camera.far - camera.distance
  uniforms.uNight = night
  uniforms.uWoodsReach = tierFor(settings).wilds.lodDistances[0]
  uniforms.uZoom = camera.distance
}

export function addMesh(stage: Stage, pass: PassName, geometry: Geometry, level = 0): Drawn {
  const { container, program, state } = stage.passes[pass]
  const own = new UniformGroup({
    uOrigin: vector(3),
    uLevel: { value: level, type: 'f32' },
    uFirst: { value: 0, type: 'f32' },
  })
  const used = Object.entries(stage.textures).filter(([name]) => `${program.vertex}${program.fragment}`.includes(name))
  const shader = new Shader({
    glProgram: program,
    resources: { camera: stage.camera, own, ...Object.fromEntries(used) },
  })
  return container.addChild(new Mesh({ geometry, shader, state, visible: false }))
}

/** Places a mesh for this frame. Pixi takes a count of 0 to mean all, so an empty mesh is hidden. */
export function showMesh(mesh: Drawn, game: Game, origin: Vector, indexCount: number): void {
  mesh.visible = indexCount > 0
  if (!mesh.visible || !mesh.shader) return
  const { uniforms } = mesh.shader.resources.own
  fromEye(game.camera.eye, origin.x, origin.y, origin.z, uniforms.uOrigin)
  mesh.geometry.indexCount = indexCount
}

export function destroyMesh(mesh: Drawn, withBuffers = true): void {
  mesh.geometry.destroy(withBuffers)
  mesh.shader?.destroy()
  mesh.destroy()
}
