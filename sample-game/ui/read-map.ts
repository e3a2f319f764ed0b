// Loaded only when a file is dropped, so that the readers cost a first visit nothing.
import { type Heightmap, readHeightmap } from 'nearlands/formats'
import { announce } from './dom.js'
import type { MapFile } from './storage.js'

export async function readMap({ name, bytes }: MapFile): Promise<Heightmap> {
  const map = await readHeightmap(bytes, { name })
  map.warnings.forEach(announce)
  return map
}
