import { CanvasSource, Container, Mesh, MeshGeometry, Rectangle, Sprite, Texture } from 'pixi.js'
import type { Painter } from './painter.js'

export const painter: Painter<Texture> = {
  textureOf(resource, { resolution, smooth, repeat }) {
    const [scaleMode, addressMode] = [smooth ? 'linear' : 'nearest', repeat ? 'repeat' : 'clamp-to-edge'] as const
    const [width, height] = [resource.width / resolution, resource.height / resolution]
    return new Texture({ source: new CanvasSource({ resource, resolution, width, height, scaleMode, addressMode }) })
  },
  frameOf: ({ source }, { x, y, width, height }) => new Texture({ source, frame: new Rectangle(x, y, width, height) }),
  release(texture, frames) {
    for (const frame of frames) frame.destroy()
    texture.destroy(true)
  },
  createGroup: () => new Container(),
  createSprite: (texture) => new Sprite(texture),
  createQuads(texture, positions, uvs, indices, tint) {
    const geometry = new MeshGeometry({ positions, uvs, indices })
    geometry.batchMode = 'no-batch'
    const display = new Mesh({ geometry, texture, tint })
    display.once('destroyed', () => geometry.destroy(true))
    return { display, update: () => geometry.getBuffer('aUV').update() }
  },
}
