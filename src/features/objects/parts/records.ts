// The objects as the owner of their records: destroyed keys, objects that are saved whole, and what `save` hooks returned.

import { noteChanged, observingChanges, tellChanges } from '../../../core/changes.js'
import { defineFeature, peek, use } from '../../../core/features.js'
import type { Key } from '../../../core/objects.js'
import { createPages, NO_SQUARE, putInPage, replacePages, takeFromPage } from '../../../core/pages.js'
import { type Batch, claimSource, noteArea, readBatch, sourceOf } from '../../../core/records.js'
import { jsonToBytes } from '../../../util/bytes.js'
import type { Streaming } from '../state.js'
import { keyOf } from '../table.js'
import type { Destroyed } from './destroyed.js'
import { destroying, groundOfObject, groundOnShelf, placeKey } from './destroyed.js'
import type { Kept } from './kept.js'
import { createKept, noteKey } from './kept.js'
import { readSavedRecord } from './object-records.js'

const SAVED_IN_A_PAGE = 32

/** What `save` returned has no place, and is never sent. Returns what notes a key. */
function claimSaved(streaming: Streaming): (key: Key) => void {
  const { saved } = streaming.differences
  const source = sourceOf(streaming.context, 'saved', '')
  const pages = createPages<Key>(SAVED_IN_A_PAGE, source.dirty)
  const noteSaved = (key: Key): void => {
    if (saved.has(key)) putInPage(pages, key, NO_SQUARE)
    else takeFromPage(pages, key)
  }
  claimSource(source, {
    give(cell) {
      const keys = pages.byCell.get(cell)?.ids
      return keys && jsonToBytes(keys.map((key) => [key, saved.get(key)]))
    },
    take(batch: Batch) {
      const contents = readBatch(source, batch, readSavedRecord)
      for (const key of replacePages(pages, contents)) saved.delete(key)
      for (const { ids, texts } of contents) for (const [i, key] of ids.entries()) saved.set(key, texts[i])
    },
  })
  for (const key of saved.keys()) noteSaved(key)
  return noteSaved
}

export const recordingObjects = /* @__PURE__ */ defineFeature((context): Destroyed => {
  const destroyed = use(context, destroying)
  const { streaming } = destroyed
  const { table, differences } = streaming
  const all = createKept(destroyed, 'objects')
  const shared = createKept(destroyed, 'shared')
  const noteAll = (kept: Kept): void => {
    for (const index of differences.kept) noteKey(kept, keyOf(table, index) as Key)
  }
  streaming.parts.records = {
    noteKept(index, isNews) {
      const key = keyOf(table, index) as Key
      noteKey(all, key)
      noteKey(shared, key)
      if (isNews && peek(context, observingChanges))
        noteChanged(context, 'objects', 0, groundOfObject(table, index), key)
    },
    noteSaved: claimSaved(streaming),
    noteShelved(key) {
      if (differences.destroyed.has(key)) placeKey(destroyed, key, groundOnShelf(streaming, key))
      const page = shared.pages.byId.get(key)
      if (page) noteArea(shared.source, page.cell)
    },
    noteDefinition(definition) {
      if (definition.shared || shared.pages.byId.size > 0) noteAll(shared)
    },
    tellChanges: () => tellChanges(context, 'objects'),
  }
  noteAll(all)
  noteAll(shared)
  return destroyed
})
