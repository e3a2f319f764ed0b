// The records of objects. Each is one page, as JSON.

import type { Key, ObjectInput } from '../../../core/objects.js'
import { isKey } from '../../../core/objects.js'
import { type Rectangle, rectangle } from '../../../kernels/spatial/rectangle.js'
import { bytesToJson, expectThat, jsonToBytes } from '../../../util/bytes.js'
import { checkObject } from '../add.js'

export interface DestroyedPage {
  readonly cell: string
  readonly ids: Key[]
  /** The ground on which their objects stood, unless that is unknown. */
  readonly area: Rectangle | undefined
}

function listIn<Item>(record: Uint8Array | undefined): Item[] {
  const list = record ? bytesToJson(record) : []
  expectThat(Array.isArray(list), 'list')
  return list
}

function checkKeys(keys: unknown[]): Key[] {
  expectThat(keys.every(isKey) && new Set(keys).size === keys.length, 'key')
  return keys
}

export const isArea = (edges: unknown): edges is [number, number, number, number] =>
  Array.isArray(edges) &&
  edges.length === 4 &&
  edges.every(Number.isFinite) &&
  edges[0] <= edges[2] &&
  edges[1] <= edges[3]

export const edgesOf = ({ left, near, right, far }: Rectangle): number[] => [left, near, right, far]

/** The area's four edges or null, and then the keys. */
export const writeDestroyedRecord = (keys: readonly Key[], area: Rectangle | undefined): Uint8Array =>
  jsonToBytes([area ? edgesOf(area) : null, ...keys])

export function readDestroyedRecord(cell: string, record: Uint8Array | undefined): DestroyedPage {
  const [edges = null, ...keys] = listIn(record)
  expectThat(edges === null || isArea(edges), 'area')
  return { cell, ids: checkKeys(keys), area: edges ? rectangle(...edges) : undefined }
}

/** Pairs of a key and the JSON text of what `save` returned. */
export function readSavedRecord(
  cell: string,
  record: Uint8Array | undefined,
): { cell: string; ids: Key[]; texts: string[] } {
  const pairs = listIn<[Key, string]>(record)
  expectThat(
    pairs.every((pair) => Array.isArray(pair) && typeof pair[1] === 'string'),
    'pair',
  )
  return { cell, ids: checkKeys(pairs.map(([key]) => key)), texts: pairs.map(([, text]) => text) }
}

/** Objects as `addObjects` takes them. */
export function readObjectRecord(
  cell: string,
  record: Uint8Array | undefined,
): { cell: string; ids: Key[]; objects: ObjectInput[] } {
  const objects = listIn<ObjectInput>(record)
  objects.forEach(checkObject)
  return { cell, ids: checkKeys(objects.map(({ key }) => key)), objects }
}

/** The names of the streaming layers that are off. */
export function readLayerRecord(_cell: string, record: Uint8Array | undefined): string[] {
  const names = listIn<string>(record)
  expectThat(
    names.every((name) => typeof name === 'string'),
    'layer',
  )
  return names
}
