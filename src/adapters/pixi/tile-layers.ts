// Where each layer of a map is drawn: under the actors, sorted with them, or over them.
import type { TileLayer, TileMap } from '../../formats.js'
import type { SceneLayer } from './backend.js'

export interface Style extends Pick<TileLayer, 'index' | 'tint' | 'parallax' | 'topDown' | 'visible' | 'grid'> {
  readonly alpha: number
  readonly layer: SceneLayer
}

/** For an object whose map is not known, such as one that a save brought. */
export const PLAIN: Style = {
  index: 0,
  tint: 0xffffff,
  parallax: { x: 1, y: 1, originX: 0, originY: 0 },
  topDown: true,
  visible: true,
  alpha: 1,
  layer: 'actor',
}

export const hasParallax = ({ parallax }: Pick<Style, 'parallax'>): boolean => parallax.x !== 1 || parallax.y !== 1

/** Rows and columns of up to 2²² pixels keep their order in a double, behind the layer's index. */
const SPAN = 2 ** 23
export const depthIn = ({ index }: Style, major: number, minor: number): number => index + (major + minor / SPAN) / SPAN

/** One object layer sorts by default, since that is the only choice that never changes the editor's picture. */
function stylesOf(layers: readonly TileLayer[], withPictures: ReadonlySet<number>, ySort: readonly string[]): Style[] {
  const sorted = layers.filter((layer) => ySort.includes(layer.name) && !hasParallax(layer))
  const floor = layers.findIndex(({ type }) => type === 'tiles')
  const top = layers.findLast(
    (layer) => withPictures.has(layer.index) && layer.visible && layer.topDown && !hasParallax(layer),
  )
  if (top && top.index > floor && !sorted.some(({ type }) => type === 'objects')) sorted.push(top)
  const first = Math.min(...sorted.map(({ index }) => index))
  return layers.map((layer) => ({
    ...layer,
    alpha: layer.opacity * layer.tintOpacity,
    layer: sorted.includes(layer) ? 'actor' : layer.index < first ? 'under' : 'over',
  }))
}

/** By map's name: a style for each of its layers. */
export function styleMaps({ maps = [], objects }: TileMap, ySort: readonly string[]): [string, Style[]][] {
  const withPictures = new Map(maps.map(({ name }) => [name, new Set<number>()]))
  for (const { data } of objects) if (data.picture) withPictures.get(data.map as string)?.add(data.layerIndex as number)
  return maps.map(({ name, layers }) => [name, stylesOf(layers, withPictures.get(name) as Set<number>, ySort)])
}
