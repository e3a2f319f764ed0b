import {
  type Buffer,
  CanvasSource,
  Container,
  Mesh,
  MeshGeometry,
  Rectangle,
  type Renderer,
  Sprite,
  Texture,
} from 'pixi.js'
import { addSpan, type Painter, QUAD_BYTES } from './painter.js'

/** A buffer keeps one span to upload, so each is sent at once. An older Pixi 8 takes no offset, and gets all of it. */
function upload(renderer: Renderer, buffer: Buffer, spans: number[]): void {
  if (spans.length === 0) return
  if (buffer.update.length < 2 || !('buffer' in renderer)) buffer.update()
  else
    for (let i = 0; i < spans.length; i += 2) {
      buffer.update((spans[i + 1] - spans[i]) * QUAD_BYTES, spans[i] * QUAD_BYTES)
      renderer.buffer.updateBuffer(buffer)
    }
  spans.length = 0
}

export const painter: Painter<Texture> = {
  textureOf(resource, { resolution, smooth, repeat }) {
    const [scaleMode, addressMode] = [smooth ? 'linear' : 'nearest', repeat ? 'repeat' : 'clamp-to-edge'] as const
    const [width, height] = [resource.width / resolution, resource.height / resolution]
    return new Texture({ source: new CanvasSource({ resource, resolution, width, height, scaleMode, addressMode }) })
  },
  frameOf: ({ source }, { x, y, width, height }) => new Texture({ source, frame: new Rectangle(x, y, width, height) }),
  release(texture, frames) {
    for (const frame of frames) frame.destroy()
    // Pixi's shared shaders keep the last texture that they drew until they draw another, and would warn of its end.
    texture.source.style.removeAllListeners('change')
    texture.source.removeAllListeners('change')
    texture.destroy(true)
  },
  createGroup: () => new Container(),
  createSprite: (texture) => new Sprite(texture),
  createQuads(texture, positions, uvs, indices, tint) {
    const geometry = new MeshGeometry({ positions, uvs, indices })
    geometry.batchMode = 'no-batch'
    const display = new Mesh({ geometry, texture, tint })
    display.once('destroyed', () => geometry.destroy(true))
    const spans = { positions: [] as number[], uvs: [] as number[] }
    const buffers = { positions: geometry.getBuffer('aPosition'), uvs: geometry.getBuffer('aUV') }
    display.onRender = (renderer) => {
      upload(renderer, buffers.positions, spans.positions)
      upload(renderer, buffers.uvs, spans.uvs)
    }
    return { display, update: (name, first, count) => addSpan(spans[name], first, count, positions.length / 8) }
  },
}
