import { Color, type ColorRepresentation, type Texture } from 'three'
import { checkFinite, checkOptions, checkPositive, refuse } from '../../util/checks.js'

/** One material of the ground, such as grass or rock. */
export interface GroundLayer {
  /** Default white. */
  color?: ColorRepresentation
  map?: Texture
  normalMap?: Texture
  /** Default the material's. */
  roughness?: number
  /** One repeat of the maps, in world units. Default 1. */
  size?: number
  /** Lays the maps on from three sides, so that they do not stretch on cliffs. Default false. */
  triplanar?: boolean
  /** Where it shows without paint: the least and the greatest slope in degrees, and the same for the height. */
  slope?: readonly [number, number]
  height?: readonly [number, number]
}

export interface Layer extends Pick<GroundLayer, 'map' | 'normalMap' | 'roughness'> {
  readonly color: Color
  readonly size: number
  readonly triplanar: boolean
  /** It shows by the product of these. Each eases from 0 at `from` to 1 at `to`. Without any, it needs paint. */
  readonly ramps: readonly { readonly of: 'slope' | 'height'; readonly from: number; readonly to: number }[] | undefined
}

const MOST_LAYERS = 5
/** A range fades in over so many degrees on each side of its end, or over this share of its span. */
const SLOPE_EASE = 4
const HEIGHT_EASE = 0.05

function rampsOf(of: 'slope' | 'height', name: string, range: readonly [number, number] | undefined) {
  if (range === undefined) return []
  if (range?.length !== 2 || !(range[0] <= range[1])) refuse(name, range, 'two numbers, the least and the greatest')
  const isOpen = (end: number, i: number): boolean =>
    !Number.isFinite(end) || (of === 'slope' && (i === 0 ? end <= 0 : end >= 90))
  return range.flatMap((end, i) => {
    const span = Number.isFinite(range[1] - range[0]) ? range[1] - range[0] : Math.abs(end)
    const ease = (of === 'slope' ? SLOPE_EASE : Math.max(span * HEIGHT_EASE, 0.5)) * (i === 0 ? 1 : -1)
    return isOpen(end, i) ? [] : [{ of, from: end - ease, to: end + ease }]
  })
}

export function readLayers(layers: readonly GroundLayer[]): Layer[] {
  if (!Array.isArray(layers) || layers.length > MOST_LAYERS)
    refuse('layers', layers, `an array of up to ${MOST_LAYERS}`)
  return layers.map((layer: GroundLayer, i) => {
    const name = `layers[${i}]`
    checkOptions(name, layer, ['color', 'map', 'normalMap', 'roughness', 'size', 'triplanar', 'slope', 'height'])
    const { color = 'white', map, normalMap, roughness, size = 1, slope, height } = layer
    for (const [field, texture] of Object.entries({ map, normalMap }))
      if (texture !== undefined && !texture?.isTexture) refuse(`${name}.${field}`, texture, 'a Texture')
    const ramps = [...rampsOf('slope', `${name}.slope`, slope), ...rampsOf('height', `${name}.height`, height)]
    if (i === 0 && (slope || height)) refuse('the range of layers[0]', slope ?? height, 'left out: it lies under all')
    return {
      color: new Color(color),
      map,
      normalMap,
      roughness: roughness === undefined ? undefined : checkFinite(`${name}.roughness`, roughness, 0),
      size: checkPositive(`${name}.size`, size),
      triplanar: !!layer.triplanar,
      ramps: slope || height ? ramps : undefined,
    }
  })
}
