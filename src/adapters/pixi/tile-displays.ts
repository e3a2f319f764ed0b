// The displays of a chunk's sprites, a tile object and an image layer.

import { forEachTile, type PlacedTile } from '../../api/index.js'
import type {
  TiledChunkData,
  TiledObjectData,
  TileImageData,
  TileMatrix,
  TilePicture,
  TileRectangle,
} from '../../formats.js'
import type { Group, Picture } from './painter.js'
import type { Loaded, SheetStore } from './sheets.js'
import { placeOfFrame, sheetsOf, textureOfFrame } from './sheets.js'
import { quadIndices } from './tile-batches.js'
import type { Style } from './tile-layers.js'
import { depthIn, hasParallax } from './tile-layers.js'
import { CORNERS, frameAt } from './tile-looks.js'

/** A display, with the point of the map at which its origin lies. Without a depth, it is sorted by that point. */
export interface Placed {
  readonly display: Group
  readonly x: number
  readonly y: number
  readonly depth?: number
  /** Shows the frames that are due at a time. */
  readonly animate?: (now: number) => void
}

/** Meshes this near each other share an origin, and so a matrix: no crack can open between them. In pixels. */
const ORIGIN_GRAIN = 16_384
/** How far past its box a repeating image with parallax reaches: more than half of any screen. */
const REPEAT_REACH = 4096

/** Collects what each animated picture must do for a frame, and does it only when that frame changes. */
function animator(shows: Map<TilePicture, (frame: number) => void>): Placed['animate'] {
  const moving = [...shows]
    .filter(([{ frames }]) => frames.length > 1)
    .map(([{ frames }, show]) => ({ frames, show, shown: 0 }))
  if (moving.length === 0) return undefined
  return (now) => {
    for (let i = 0; i < moving.length; i++) {
      const frame = frameAt(moving[i].frames, now)
      if (frame === moving[i].shown) continue
      moving[i].shown = frame
      moving[i].show(frame)
    }
  }
}

function createSprite(store: SheetStore, picture: TilePicture, [a, b, c, d]: TileMatrix, tint: number): Picture {
  const sprite = store.painter.createSprite(textureOfFrame(sheetsOf(store, picture)[0], picture.frames[0]))
  sprite.tint = tint
  // No tile is sheared, so a turn and a scale say all, and leave `skew` to the game.
  sprite.rotation = Math.atan2(-c, d)
  sprite.scale.set(a * Math.cos(sprite.rotation) + b * Math.sin(sprite.rotation), Math.hypot(c, d))
  return sprite
}

const showOn =
  (store: SheetStore, picture: TilePicture, sprites: readonly Picture[]) =>
  (frame: number): void => {
    const texture = textureOfFrame(sheetsOf(store, picture)[frame], picture.frames[frame])
    for (const sprite of sprites) if (!sprite.destroyed) sprite.texture = texture
  }

export const originNear = ({ origin }: TiledChunkData): number[] =>
  [origin.x, origin.y].map((along) => Math.round(along / ORIGIN_GRAIN) * ORIGIN_GRAIN)

/** The tiles that `takes` picks, as sprites: with `inRows` a group for each row, by its top, and else one for all. */
export function drawRows(
  store: SheetStore,
  chunk: TiledChunkData,
  style: Style,
  inRows: boolean,
  takes: (tile: PlacedTile) => boolean,
): [number, Placed][] {
  const [x, y] = originNear(chunk)
  const rows = new Map<number, { display: Group; top: number; left: number; sprites: Map<TilePicture, Picture[]> }>()
  forEachTile(chunk, (tile) => {
    const { picture, matrix, opacity, x: left, y: top } = tile
    if (picture.frames.length === 0 || !takes(tile)) return
    const line = inRows ? Math.round(top) : 0
    const row = rows.get(line) ?? { display: store.painter.createGroup(), top, left, sprites: new Map() }
    rows.set(line, row)
    const sprite = createSprite(store, picture, matrix, style.tint)
    sprite.position.set(matrix[4] - x, matrix[5] - y)
    sprite.alpha = opacity
    row.display.addChild(sprite as never)
    if (picture.frames.length > 1) row.sprites.set(picture, [...(row.sprites.get(picture) ?? []), sprite])
  })
  const [across, down] = [chunk.renderOrder?.startsWith('left') ? -1 : 1, chunk.renderOrder?.endsWith('up') ? -1 : 1]
  const depthOf = (top: number, left: number): number => {
    // Among actors, a row stands on its cells' bottom edge. The layer only breaks ties.
    if (style.layer === 'actor') return top + chunk.tileHeight + depthIn(style, chunk.stack ?? 0, left * across) / 4096
    return inRows ? depthIn(style, top * down, left * across) : depthIn(style, chunk.stack ?? 0, 0)
  }
  return Array.from(rows, ([line, { display, top, left, sprites }]) => {
    const shows = new Map(Array.from(sprites, ([picture, all]) => [picture, showOn(store, picture, all)]))
    return [line, { x, y, depth: depthOf(top, left), display, animate: animator(shows) }]
  })
}

/** A sprite whose origin is at its feet. `x, y` is the centre of the object's box. */
export function drawObject(store: SheetStore, data: TiledObjectData, x: number, y: number, style: Style): Placed[] {
  const { picture, order = 0, opacity = 1 } = data
  if (!picture?.frames.length) return []
  const { matrix, foot, frames } = picture
  const [a, b, c, d, left, top] = matrix
  const sprite = createSprite(store, picture, matrix, style.tint)
  const area = a * d - b * c || 1
  sprite.anchor.set(
    (-d * left - c * (foot - top)) / area / frames[0].width,
    (b * left + a * (foot - top)) / area / frames[0].height,
  )
  sprite.alpha = opacity
  const animate = animator(new Map([[picture, showOn(store, picture, [sprite])]]))
  // The order in the file breaks a tie, as in Tiled.
  if (style.layer === 'actor') return [{ display: sprite, x, y: y + foot + order / 2 ** 26, animate }]
  const depth = style.topDown ? depthIn(style, data.anchor.y, order) : depthIn(style, order, 0)
  return [{ display: sprite, x, y: y + foot, depth, animate }]
}

/** `box` is its entry's, along which it repeats. */
export function drawImage(
  store: SheetStore,
  { picture, area, repeat }: TileImageData,
  box: TileRectangle,
  style: Style,
): Placed[] {
  const [sheet] = sheetsOf(store, picture, repeat.x || repeat.y)
  const loaded = sheet.loaded as Loaded
  const source = placeOfFrame(sheet, picture.frames[0])
  const [positions, uvs] = [new Float32Array(8), new Float32Array(8)]
  for (const [axis, start, length] of [
    [0, 'x', 'width'],
    [1, 'y', 'height'],
  ] as const) {
    const size = area[length] || source[length]
    const reach = hasParallax(style) ? REPEAT_REACH + box[length] * Math.abs(style.parallax[start] - 1) : 0
    const [from, span] = repeat[start] ? [box[start] - area[start] - reach, box[length] + reach * 2] : [0, size]
    for (let i = axis; i < 8; i += 2) {
      positions[i] = from + CORNERS[i] * span
      uvs[i] = (source[start] + (positions[i] / size) * source[length]) / loaded[length]
    }
  }
  const { display } = store.painter.createQuads(loaded.texture, positions, uvs, quadIndices(1), style.tint)
  return [{ display, x: area.x, y: area.y, depth: style.layer === 'actor' ? area.y + area.height : style.index }]
}
