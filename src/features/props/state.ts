// The state of a world's props. They stay objects: this only keeps an instance for each, in cells of a quadtree.

import type { Props } from '../../../components/props.js'
import type { Context } from '../../core/context.js'
import type { Hiding } from '../../core/hiding.js'
import type { StreamObject } from '../../core/objects.js'
import type { InstanceSet } from '../../kernels/clusters/instance-set.js'
import type { LevelOptions, LevelSettings } from '../../kernels/clusters/levels.js'
import type { PropPose } from '../../kernels/clusters/pose.js'
import type { Box } from '../../kernels/spatial/box.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import type { IdList } from '../../util/id-list.js'
import type { IdSet } from '../../util/id-set.js'
import type { Clusters } from '../clusters/state.js'
import type { GroundCause, Land, Lands } from '../landscape/land.js'
import type { KindRecord } from '../objects/kinds.js'
import type { Streaming } from '../objects/state.js'
import { kindIndexOf } from '../objects/table.js'

export interface PropsOptions<Data = unknown> extends LevelOptions {
  /** Every object of this kind is drawn, dormant or not, as the batch of that name. */
  kind: string
  /** The model's own box. */
  box: Box
  /** A landscape. Each prop then stands on it, and its object's height counts from the ground. */
  on?: number
  /** It must depend on the object alone, since it is asked again whenever that is needed. Default upright, at scale 1. */
  pose?: (object: StreamObject<Data>) => PropPose
}

/** A square of one kind's quadtree. One without children holds props. */
export interface PropCell {
  readonly id: number
  readonly kind: PropKind
  readonly area: Rectangle
  children: (PropCell | undefined)[] | undefined
  /** All of its props: those that have an instance, that wait for one, or that are `unshown`. */
  count: number
  instances: InstanceSet | undefined
  cluster: number
  /** By handle: the prop's object. */
  indices: Int32Array
  /** Some have gone elsewhere since. */
  waiting: number[]
  /** Those that are hidden, have no ground yet, or have a bad pose. */
  readonly unshown: Set<number>
  /** Where its ground has changed since its props were set down. */
  moved: Rectangle
}

/** All that is worked out from one `Props` and its land. */
export interface PropKind {
  readonly eid: number
  /** The fields that it was made from. */
  readonly fields: readonly unknown[]
  readonly record: KindRecord
  readonly land: Land | undefined
  readonly pose: PropsOptions['pose']
  readonly box: Float64Array
  readonly levels: LevelSettings
  /** 'point' until a pose needs more. */
  layout: 'point' | 'matrix'
  /** By "column,row". */
  readonly roots: Map<string, PropCell>
  /** The objects that have yet to be filed in a cell: new ones, and those that had an instance a moment ago. */
  arrivals: IdList
  readonly returning: IdList
  /** The cells with work: what must show in this frame, and what may wait for the budget. */
  readonly urgent: Set<PropCell>
  readonly due: Set<PropCell>
  /** Until its first props are all placed, it may take the time of a first view. */
  hasBeenWhole: boolean
  /** The last frame in which a bad pose was reported. */
  reportedIn: number
  /** In a world with colliders: where props have come or gone since those last heard. */
  touched: Rectangle[]
  readonly onGround: (area: Rectangle, cause: GroundCause) => void
}

/** In `Placing.handles`, for a prop without an instance. One that is overdue must get it in this frame. */
export const WAITING = -1
export const OVERDUE = -2
export const UNSHOWN = -3
/** In `Placing.cellIds`, for one that stands in `arrivals` or `returning`. */
export const UNFILED = -1

export interface Placing {
  readonly context: Context
  readonly streaming: Streaming
  readonly clusters: Clusters
  readonly lands: Lands
  readonly hiding: Hiding
  readonly Props: Props
  readonly members: IdSet
  readonly byEntity: Map<number, PropKind>
  /** By the index of the objects' kind. */
  readonly byKind: (PropKind | undefined)[]
  /** Those whose fields are bad, which has been reported. */
  readonly faulty: IdSet
  /** By id. 0 is none. */
  readonly cells: (PropCell | undefined)[]
  readonly freeIds: number[]
  /** By object. */
  cellIds: Int32Array
  handles: Int32Array
  /** By a prop's entity: the height of the ground that its position includes. */
  lifts: Float64Array
  /** By a prop's entity that is `Hidden`: its object. */
  readonly hidden: Map<number, number>
  /** Hear where the props of a kind have come, changed or gone. */
  readonly onProps: Set<(kind: string, area: Rectangle) => void>
}

export function propKindOf({ byKind, streaming }: Placing, index: number): PropKind | undefined {
  const kind = kindIndexOf(streaming.table, index)
  return kind < byKind.length ? byKind[kind] : undefined
}
