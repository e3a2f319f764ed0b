import type { Key, ObjectInput, StreamObject } from '../../../core/objects.js'
import type { IdList } from '../../../util/id-list.js'

export interface Region {
  readonly id: number
  readonly object: StreamObject
  /** Its own request; 0 once it has closed. */
  request: number
  /** Its kind is `whole`. */
  readonly whole: boolean
  /** How many regions lie around it. */
  readonly depth: number
  /** What `contents` returned, until all is added; how much of that has been; and how many of those were bad. */
  contents: readonly ObjectInput[]
  added: number
  skipped: number
  /** An object still belongs here only if its PARENT is `id`. */
  readonly objects: IdList
  /** The keys of its contents that lie on the shelf. */
  readonly shelved: Key[]
  /** The requests of those that have an entity. */
  readonly members: number[]
  /** Its contents are being despawned, and no more may spawn. It may yet be wanted again. */
  closing: boolean
}
