// Turns TMX, TSX and TX into the shape of Tiled's JSON, so that one reader serves both syntaxes.
import { parseXml, XmlElement } from '@rgrove/parse-xml'
import { messageOf } from '../../../util/checks.js'
import { type Fields, isOn, propertiesOf, toNumber } from './fields.js'

const LAYER_TYPES = new Map([
  ['layer', 'tilelayer'],
  ['objectgroup', 'objectgroup'],
  ['imagelayer', 'imagelayer'],
  ['group', 'group'],
])

const elementsOf = (parent: XmlElement | undefined): XmlElement[] =>
  parent?.children.filter((child) => child instanceof XmlElement) ?? []
const all = (parent: XmlElement | undefined, name: string): XmlElement[] =>
  elementsOf(parent).filter((child) => child.name === name)
const first = (parent: XmlElement, name: string): XmlElement | undefined => all(parent, name)[0]

function propertyValue(property: XmlElement): unknown {
  const { type, name, value = property.text } = property.attributes
  if (type === 'class') return propertiesOf(fieldsOf(property))
  if (type === 'list')
    return all(property, 'item').map((item) => ({ type: item.attributes.type, value: propertyValue(item) }))
  if (type === 'int' || type === 'float' || type === 'object') return toNumber(`the property ${name}`, value || 0)
  return type === 'bool' ? isOn(value) : value
}

function fieldsOf(element: XmlElement): Fields {
  const properties = all(first(element, 'properties'), 'property').map((property) => ({
    name: property.attributes.name,
    type: property.attributes.type,
    propertytype: property.attributes.propertytype,
    value: propertyValue(property),
  }))
  return { ...element.attributes, properties }
}

function objectOf(element: XmlElement): Fields {
  const object = fieldsOf(element)
  for (const child of elementsOf(element)) {
    const { name } = child
    if (name === 'ellipse' || name === 'point' || name === 'capsule') object[name] = true
    if (name === 'text') object.text = { ...child.attributes, text: child.text }
    if (name !== 'polygon' && name !== 'polyline') continue
    const pairs = (child.attributes.points ?? '')
      .replace(/,\s+/g, ',')
      .split(/\s+/)
      .filter(Boolean)
      .map((pair) => pair.split(','))
    object[name] = pairs.map(([x, ...rest]) => ({ x, y: rest.join(',') }))
  }
  return object
}

function withImage(element: XmlElement): Fields {
  const image = first(element, 'image')?.attributes
  const sizes = { imagewidth: image?.width, imageheight: image?.height }
  const embedded = image && !image.source && elementsOf(first(element, 'image')).length > 0
  return { ...fieldsOf(element), image: image?.source, transparentcolor: image?.trans, embedded, ...sizes }
}

function tileOf(element: XmlElement): Fields {
  const frames = all(first(element, 'animation'), 'frame').map((frame) => frame.attributes)
  const objects = all(first(element, 'objectgroup'), 'object').map(objectOf)
  return { ...withImage(element), animation: frames, objectgroup: { objects } }
}

function tilesetOf(element: XmlElement): Fields {
  const tileoffset = first(element, 'tileoffset')?.attributes
  const attributesOf = (parent: XmlElement | undefined, name: string): Fields[] =>
    all(parent, name).map(({ attributes }) => attributes)
  return {
    ...withImage(element),
    tileoffset,
    tiles: all(element, 'tile').map(tileOf),
    transformations: first(element, 'transformations')?.attributes,
    terrains: attributesOf(first(element, 'terraintypes'), 'terrain'),
    wangsets: all(first(element, 'wangsets'), 'wangset').map((set) => ({
      ...set.attributes,
      colors: attributesOf(set, 'wangcolor'),
      wangtiles: attributesOf(set, 'wangtile'),
    })),
  }
}

function layersOf(parent: XmlElement): Fields[] {
  return elementsOf(parent).flatMap((element) => {
    const type = LAYER_TYPES.get(element.name)
    if (!type) return []
    const layer: Fields = {
      ...withImage(element),
      type,
      layers: layersOf(element),
      objects: all(element, 'object').map(objectOf),
    }
    const data = first(element, 'data')
    if (!data) return [layer]
    const { encoding, compression } = data.attributes
    const tilesOf = (holder: XmlElement): unknown =>
      encoding ? holder.text : all(holder, 'tile').map((tile) => tile.attributes.gid ?? 0)
    const chunks = all(data, 'chunk').map((chunk) => ({ ...chunk.attributes, data: tilesOf(chunk) }))
    return [{ ...layer, encoding, compression, ...(chunks.length > 0 ? { chunks } : { data: tilesOf(data) }) }]
  })
}

function convert(root: XmlElement): Fields {
  const type = root.name
  if (type === 'tileset') return { ...tilesetOf(root), type }
  const tilesets = all(root, 'tileset').map(tilesetOf)
  if (type === 'template') return { type, tileset: tilesets[0], object: all(root, 'object').map(objectOf)[0] }
  return { ...fieldsOf(root), type, tilesets, layers: layersOf(root) }
}

/** The parser expands only XML's five own entities and character references; any other is an error. */
export function parseTiledXml(text: string): Fields {
  try {
    return convert(parseXml(text).root as XmlElement)
  } catch (error) {
    if (error instanceof RangeError) throw new Error('its elements are nested too deep, far past maxDepth')
    const [cause] = messageOf(error).split('\n')
    if (cause.startsWith('nearlands')) throw error
    throw new Error(
      /entity/i.test(cause) ? `XML entities are not expanded (${cause})` : `its XML is cut short or damaged (${cause})`,
    )
  }
}
