// All that differs between three's two renderers. `glsl/` has it for WebGLRenderer, and `tsl/` for WebGPURenderer.

import type {
  DataArrayTexture,
  DataTexture,
  IUniform,
  Material,
  Matrix3,
  Matrix4,
  Mesh,
  Texture,
  Vector2,
  Vector3,
  Vector4,
} from 'three'
import type { UpAxis } from '../../api/index.js'
import type { Layer } from './layers.js'

export interface GroundTextureInputs {
  readonly texels: IUniform<Texture>
  readonly table: IUniform<Texture>
  /** From the texture's origin to the mesh's, along the ground. */
  readonly offset: IUniform<Vector2>
}

export interface GroundInputs {
  readonly up: UpAxis
  readonly heights: IUniform<Texture>
  readonly nodes: IUniform<Texture>
  readonly imagery: GroundTextureInputs | undefined
  readonly weights: GroundTextureInputs | undefined
  /** Each with the mesh's origin, less whole repeats. */
  readonly layers: readonly (Layer & { readonly offset: IUniform<Vector3> })[]
  /** The game's own colour, in the backend's language. */
  readonly colouring: object
}

export interface Impostor {
  /** All are multiplied by their alpha. Only a model that glows has `glow`. */
  readonly colours: Texture
  readonly normals: Texture
  readonly glow: Texture | undefined
  /** Takes the pictures again, if a texture of the model has loaded since. */
  refresh(): void
  /** The middle of the model's box, half its size, and how far its furthest vertex is from that middle. */
  readonly centre: Vector3
  readonly extents: Vector3
  readonly radius: number
}

export interface PlantInputs {
  readonly up: UpAxis
  readonly instances: IUniform<Texture>
  readonly runs: IUniform<Texture>
  /** From the part to the model. */
  readonly part: Matrix4
  readonly partNormal: Matrix3
  /** 1 draws the instances that are not mirrored, and -1 the others. */
  readonly hand: 1 | -1
  /** `push` is how far a gust takes the top, as a share of its height. `drift` is how far the gusts have come, the flutter's phase, and 1 over the model's height. */
  readonly wind: { readonly push: IUniform<Vector3>; readonly drift: IUniform<Vector4> } | undefined
  readonly impostor: Impostor | undefined
}

/** What the game gave to draw a mesh with. */
export type Look = Pick<Mesh, 'material'> & Partial<Pick<Mesh, 'customDepthMaterial' | 'customDistanceMaterial'>>

/** Gives a mesh its materials, which discard pixels only with `clips`. Returns them, in a list that may grow. */
export type Dress = (mesh: Mesh, look: Look, clips: boolean) => Material[]

export interface Backend {
  readonly maxTextureSize: number
  /** Whether it draws an `ArrayCamera`'s views one by one. */
  readonly splitsArrayCameras: boolean
  uniform<Value>(value: Value): IUniform<Value>
  /** Sends a rectangle of a texture's data to the GPU: x, y, layer, width and height. */
  upload(
    texture: DataTexture | DataArrayTexture,
    x: number,
    y: number,
    layer: number,
    width: number,
    height: number,
  ): void
  ground(inputs: GroundInputs): Dress
  plant(inputs: PlantInputs): Dress
  patch(material: Material, up: UpAxis, colouring: object): Material
}
