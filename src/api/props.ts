import type { World } from 'bitecs'
import { clusterCull } from '../../systems/cluster-cull.js'
import { placeProps } from '../../systems/place-props.js'
import { propsComponent } from '../core/components.js'
import { use } from '../core/features.js'
import { addOwnEntity } from '../core/tracking.js'
import type { Prop } from '../features/props/list.js'
import { placingProps, readOptions, readProps } from '../features/props/props.js'
import type { PropsOptions } from '../features/props/state.js'
import { LEVEL_OPTIONS } from '../kernels/clusters/levels.js'
import type { PropPose, Quaternion } from '../kernels/clusters/pose.js'
import { checkOptions } from '../util/checks.js'
import { streamingOf } from './streaming.js'

export type { Prop, PropPose, PropsOptions, Quaternion }

/** Draws every object of a kind, dormant or not, as the batch of that name. Returns a new entity, which goes with its landscape. */
export function addProps<Data = unknown>(world: World, options: PropsOptions<Data>): number {
  const { context } = streamingOf(world)
  checkOptions('addProps', options, ['kind', 'box', 'on', 'pose', ...LEVEL_OPTIONS])
  const placing = use(context, placingProps)
  const { box, levels, pose } = readOptions(placing, options as PropsOptions)
  context.systems.placeProps = placeProps
  context.systems.clusterCull = clusterCull
  const eid = addOwnEntity(use(context, propsComponent), {
    ...levels,
    kind: options.kind,
    box,
    pose,
    on: options.on ?? 0,
  })
  readProps(placing, eid)
  return eid
}
