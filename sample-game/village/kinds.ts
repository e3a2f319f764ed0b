// What each thing in the Tiled map becomes when it streams in. Bound sprites go with their entity: nothing to despawn.
import { addComponent, type World } from 'bitecs'
import { defineKind } from 'nearlands'
import type { TiledChunkData, TiledObjectData } from 'nearlands/formats'
import type { Texture } from 'pixi.js'
import { framesOf, loadTexture, pixi, shadowOf, standing } from './art.js'
import { Solid, Sway } from './components.js'

/** The custom properties of the tiles in props.tsj. */
interface PropProperties {
  footWidth?: number
  footDepth?: number
  sway?: number
  shadow?: boolean
  /** It lies on the ground, as a bridge does. */
  flat?: boolean
}

function addSolid(world: World, eid: number, left: number, top: number, width: number, height: number): void {
  addComponent(world, eid, Solid)
  Solid.left[eid] = left
  Solid.top[eid] = top
  Solid.right[eid] = left + width
  Solid.bottom[eid] = top + height
}

export function defineKinds(world: World): void {
  // Every tile layer of this map is drawn from its first tileset, with no tile flipped.
  defineKind<Texture[], TiledChunkData>(world, 'tiled-chunk', {
    assetKey: ({ data }) => data.tilesets[0].image,
    async load({ data }) {
      const { image = '', tileWidth, tileHeight, margin, spacing } = data.tilesets[0]
      return framesOf(await loadTexture(image), tileWidth, tileHeight, margin, spacing)
    },
    spawn(eid, { x, y, data }, tiles) {
      const chunk = new pixi.Container()
      for (const [i, gid] of data.gids.entries()) {
        if (gid === 0) continue
        const tile = chunk.addChild(new pixi.Sprite(tiles[gid - data.tilesets[0].firstGid]))
        tile.position.set((i % data.width) * data.tileWidth, Math.floor(i / data.width) * data.tileHeight)
      }
      const offset = { x: data.origin.x - x, y: data.origin.y - y }
      pixi.bindDisplay(world, eid, chunk, { layer: 'ground', depth: data.layerIndex, offset })
    },
    release: (tiles) => tiles[0].destroy(true),
  })

  defineKind<Texture, TiledObjectData>(world, 'prop', {
    assetKey: ({ data }) => data.tile?.image,
    load: ({ data }) => loadTexture(data.tile?.image ?? ''),
    spawn(eid, { x, y, data: { anchor, flips, properties } }, texture) {
      const { footWidth, footDepth = 0, sway, flat, shadow = !flat }: PropProperties = properties
      const offset = { x: anchor.x - x, y: anchor.y - y }
      const sprite = pixi.bindDisplay(world, eid, standing(texture), { layer: flat ? 'ground' : 'actor', offset })
      sprite.scale.x = flips.horizontal ? -1 : 1
      if (shadow) pixi.bindDisplay(world, eid, shadowOf(texture), { layer: 'shadow', offset }).scale.x = sprite.scale.x
      if (footWidth) addSolid(world, eid, anchor.x - footWidth / 2, anchor.y - footDepth, footWidth, footDepth)
      if (!sway) return
      addComponent(world, eid, Sway)
      Sway.sprite[eid] = sprite
      Sway.angle[eid] = sway
    },
    release: (texture) => texture.destroy(true),
  })

  defineKind<void, TiledObjectData>(world, 'wall', {
    spawn: (eid, { data }) => addSolid(world, eid, data.anchor.x, data.anchor.y, data.width, data.height),
  })
}
