import type { Key, Kind } from '../../core/objects.js'
import { refuse, show } from '../../util/checks.js'
import { NearlandsError } from '../../util/error.js'
import type { Quota, Source } from '../loading/loads.js'

export interface KindRecord extends Source {
  readonly name: string
  /** Its own definition, or else that of '*', or else a default that a tile map or an adapter gave. */
  definition: Kind | undefined
  definedBy: 'name' | '*' | 'default' | undefined
  /** Set once it has been reported as undefined. */
  missing: Error | undefined
  /** Some kind comes `after` it. */
  isGround: boolean
  /** Its objects are props; and the kind of the landscape that they stand on. */
  isProp: boolean
  ground: string | undefined
  /** What its objects wait for: its definition's `after`, and that landscape. */
  after: readonly string[] | undefined
  /** For a kind with a grid: the key and the data of a cell. */
  describeCell: ((index: number) => [Key, unknown]) | undefined
}

export interface Kinds {
  readonly list: KindRecord[]
  readonly indices: Map<string, number>
  /** The definition of '*'. */
  wildcard: Kind | undefined
  readonly quota: Quota
  /** Until then, no hot path need look at an object's kind for that. */
  hasProps: boolean
}

/** An object holds its kind in 16 bits. */
const KIND_LIMIT = 65536

/** Throws unless there is room for `more` new kinds, of which `name` is the last. */
export function checkKindRoom({ list }: Kinds, name: string, more: number): void {
  if (list.length + more <= KIND_LIMIT) return
  const problem = `kind ${show(name)} is one more than the ${KIND_LIMIT} allowed`
  throw new NearlandsError('limit', `${problem}. Put what varies in data`)
}

export function kindIndex(kinds: Kinds, name: string): number {
  const known = kinds.indices.get(name)
  if (known !== undefined) return known
  if (typeof name !== 'string') refuse('a kind', name, 'a string')
  checkKindRoom(kinds, name, 1)
  kinds.indices.set(name, kinds.list.length)
  kinds.list.push({
    name,
    definition: kinds.wildcard,
    definedBy: kinds.wildcard && '*',
    returns: 'nothing yet',
    weighs: !!kinds.wildcard?.bytes,
    quota: kinds.quota,
    missing: undefined,
    isGround: false,
    isProp: false,
    ground: undefined,
    after: kinds.wildcard?.after,
    describeCell: undefined,
  })
  return kinds.list.length - 1
}

export const findKind = ({ list, indices }: Kinds, name: string): KindRecord | undefined =>
  list[indices.get(name) ?? list.length]

export function setAfter(kind: KindRecord): void {
  const own = kind.definition?.after
  kind.after = kind.ground === undefined ? own : [...(own ?? []), kind.ground]
}
