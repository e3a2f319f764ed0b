// What the village adds to each tile object that the map draws: a shadow, the wind, and a way to see behind it.
import { addComponent, type World } from 'bitecs'
import type { StreamObject } from 'nearlands'
import type { TiledObjectData } from 'nearlands/formats'
import type { Sprite } from 'pixi.js'
import { pixi, shadowOf } from './art.js'
import { Prop } from './components.js'

/** The custom properties of the tiles in props.tsj. */
interface PropProperties {
  sway?: number
  shadow?: boolean
  /** It lies on the ground, as a bridge does. */
  flat?: boolean
}

export function dressProp(
  world: World,
  eid: number,
  sprite: Sprite,
  { x, y, data }: StreamObject<TiledObjectData>,
): void {
  const { sway = 0, flat, shadow = true }: PropProperties = data.properties
  if (flat) return
  const offset = { x: data.anchor.x - x, y: data.anchor.y - y }
  if (shadow)
    pixi.bindDisplay(world, eid, shadowOf(sprite.texture), { layer: 'shadow', offset }).scale.x = sprite.scale.x
  addComponent(world, eid, Prop)
  Prop.sprite[eid] = sprite
  Prop.sway[eid] = sway
}
