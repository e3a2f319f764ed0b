import type { World } from 'bitecs'
import type { Kind } from '../core/objects.js'
import { defineByName } from '../features/objects/definitions.js'
import { findKind, type KindRecord, type Kinds, kindIndex } from '../features/objects/kinds.js'
import { checkFunction, checkNames, checkOptions, refuse, show } from '../util/checks.js'
import { misuse } from '../util/error.js'
import { streamingOf } from './streaming.js'

const HOOKS = ['assetKey', 'load', 'spawn', 'contents', 'save', 'despawn', 'release', 'bytes'] as const

function checkKind(kinds: Kinds, name: string, definition: Kind): KindRecord {
  checkOptions(`kind ${show(name)}`, definition, [...HOOKS, 'moves', 'after', 'whole', 'shared'])
  for (const hook of HOOKS) {
    if (hook === 'spawn' || definition[hook] !== undefined) checkFunction(`${hook} of ${show(name)}`, definition[hook])
  }
  for (const option of ['moves', 'whole', 'shared'] as const) {
    const value = definition[option] ?? false
    if (typeof value !== 'boolean') refuse(`${option} of ${show(name)}`, value, 'true or false')
  }
  if (definition.whole && !definition.contents)
    misuse(`kind ${show(name)} is whole, but is no region. Give it contents`)
  const earlier = new Set(checkNames(`after of ${show(name)}`, definition.after ?? []))
  for (const other of earlier) {
    if (other === name) misuse(`kind ${show(name)} would come after itself, and never spawn. Break the circle of after`)
    const record = findKind(kinds, other)
    for (const next of (record?.definedBy === 'name' && record.definition?.after) || []) earlier.add(next)
  }
  return kinds.list[kindIndex(kinds, name)]
}

/** Says how objects of one kind load, spawn and go. The name '*' takes every kind that has no definition of its own. */
export function defineKind<Asset = undefined, Data = unknown, Saved = unknown>(
  world: World,
  name: string,
  definition: Kind<Asset, Data, Saved>,
): void {
  const streaming = streamingOf(world)
  const record = checkKind(streaming.table.kinds, name, definition as Kind)
  if (record.definedBy === 'name')
    misuse(`kind ${show(name)} is defined already. Define each kind once, or call redefineKind`)
  defineByName(streaming, record, definition as Kind, false)
}

/** For hot reload. The kind's objects are saved and despawned now, by their old hooks, and spawn again by the new. */
export function redefineKind<Asset = undefined, Data = unknown, Saved = unknown>(
  world: World,
  name: string,
  definition: Kind<Asset, Data, Saved>,
): void {
  const streaming = streamingOf(world)
  const record = checkKind(streaming.table.kinds, name, definition as Kind)
  defineByName(streaming, record, definition as Kind, true)
}
