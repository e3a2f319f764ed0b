import {
  BaseTexture,
  DRAW_MODES,
  Geometry,
  MIPMAP_MODES,
  Program,
  Rectangle,
  type Renderer,
  SCALE_MODES,
  Shader,
  State,
  Texture,
  WRAP_MODES,
} from '@pixi/core'
import { Container } from '@pixi/display'
import { Sprite } from '@pixi/sprite'
import { type Attribute, addSpan, type Painter, QUAD_BYTES } from './painter.js'

const VERTEX = `
attribute vec2 position;
attribute vec2 uv;
uniform mat3 projectionMatrix;
uniform mat3 placement;
varying vec2 at;
void main() {
  at = uv;
  gl_Position = vec4((projectionMatrix * placement * vec3(position, 1.0)).xy, 0.0, 1.0);
}`
const FRAGMENT = `precision highp float;
uniform sampler2D sheet;
uniform vec4 colour;
varying vec2 at;
void main() {
  gl_FragColor = texture2D(sheet, at) * colour;
}`

/** In place of `@pixi/mesh`, which a game that lists Pixi's packages one by one may lack. */
class QuadMesh extends Container {
  readonly spans: Record<Attribute, number[]> = { positions: [], uvs: [] }
  private readonly state = State.for2d()

  constructor(
    private readonly geometry: Geometry,
    private readonly shader: Shader,
    private readonly tint: number,
  ) {
    super()
    this.once('destroyed', () => geometry.destroy())
  }

  protected override _render(renderer: Renderer): void {
    const { placement, colour } = this.shader.uniforms
    this.worldTransform.toArray(true, placement)
    for (let i = 0; i < 3; i++) colour[i] = (((this.tint >> (16 - i * 8)) & 255) / 255) * this.worldAlpha
    colour[3] = this.worldAlpha
    renderer.batch.flush()
    renderer.state.set(this.state)
    renderer.shader.bind(this.shader)
    renderer.geometry.bind(this.geometry, this.shader)
    this.upload(renderer, 'position', this.spans.positions)
    this.upload(renderer, 'uv', this.spans.uvs)
    renderer.geometry.draw(DRAW_MODES.TRIANGLES)
  }

  /** Pixi 7 can only upload a whole buffer. */
  private upload({ gl, buffer: buffers }: Renderer, attribute: string, spans: number[]): void {
    if (spans.length === 0) return
    const buffer = this.geometry.getBuffer(attribute)
    const numbers = buffer.data as unknown as Float32Array
    buffers.bind(buffer)
    for (let i = 0; i < spans.length; i += 2)
      gl.bufferSubData(gl.ARRAY_BUFFER, spans[i] * QUAD_BYTES, numbers.subarray(spans[i] * 8, spans[i + 1] * 8))
    spans.length = 0
  }

  protected override _calculateBounds(): void {
    const positions = this.geometry.getBuffer('position').data as unknown as Float32Array
    this._bounds.addVertices(this.transform, positions, 0, positions.length)
  }
}

export const painter: Painter<Texture> = {
  textureOf(canvas, { resolution, smooth, repeat }) {
    const scaleMode = smooth ? SCALE_MODES.LINEAR : SCALE_MODES.NEAREST
    const wrapMode = repeat ? WRAP_MODES.REPEAT : WRAP_MODES.CLAMP
    return new Texture(new BaseTexture(canvas, { resolution, scaleMode, wrapMode, mipmap: MIPMAP_MODES.OFF }))
  },
  frameOf: ({ baseTexture }, { x, y, width, height }) => new Texture(baseTexture, new Rectangle(x, y, width, height)),
  release(texture, frames) {
    for (const frame of frames) frame.destroy()
    texture.destroy(true)
  },
  createGroup: () => new Container(),
  createSprite: (texture) => new Sprite(texture),
  createQuads(sheet, positions, uvs, indices, tint) {
    const geometry = new Geometry()
      .addAttribute('position', positions as never, 2)
      .addAttribute('uv', uvs as never, 2)
      .addIndex(indices as never)
    const shader = new Shader(Program.from(VERTEX, FRAGMENT), {
      sheet,
      placement: new Float32Array(9),
      colour: new Float32Array(4),
    })
    const display = new QuadMesh(geometry, shader, tint)
    return { display, update: (name, first, count) => addSpan(display.spans[name], first, count, positions.length / 8) }
  },
}
