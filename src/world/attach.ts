import { $internal, type InternalWorld, removeComponent, removeEntity, type World } from 'bitecs'
import { type Components, createComponents } from '../../components/index.js'
import { Visible } from '../../components/tags.js'
import { checkOptions, refuse } from '../spatial/checks.js'
import { IdList } from '../spatial/id-list.js'
import { createStore } from '../spatial/tree-store.js'
import { createBounds, observeBounds } from './bounds.js'
import { withHooks } from './calls.js'
import { observeDetectors } from './detectors.js'
import { createEntitySet, membersOf } from './entity-set.js'
import { createKinds } from './kinds.js'
import { endLive, observeStreamFlags } from './lives.js'
import { createLoads, dropUnwantedLoads, takeSettledLoads } from './loads.js'
import { createNodeEntities, observeNodeEntities } from './node-entities.js'
import {
  DEFAULT_LIMITS,
  type Limits,
  type NearlandsOptions,
  readLimits,
  readSettings,
  type Settings,
  TUNING_OPTIONS,
  type Tuning,
} from './options.js'
import { createOwners, Owner, observeOwners } from './owners.js'
import { createRows } from './rows.js'
import { stateOf, states, type WorldState } from './state.js'
import { createTickets } from './tickets.js'
import { observeViewers } from './viewers.js'

/** A world that attaches again gets the same components, so that the game's queries and references still hold. */
const componentsByWorld = new WeakMap<World, Components>()

export function attachNearlands<W extends World>(world: W, options: NearlandsOptions): W {
  const context = (world as World as InternalWorld | undefined)?.[$internal]
  if (!context) refuse('world', world, "a world from bitECS 0.4's createWorld")
  if (context.entityIndex.versioning) {
    throw new Error(
      'nearlands: this world uses withVersioning, with which bitECS 0.4 loses live entities and gives ids too large ' +
        'to index arrays. Create the world without it.',
    )
  }
  if (states.has(world))
    throw new Error('nearlands: this world is attached already. Call detachNearlands(world) first.')
  const state = createState(world, readSettings(options), readLimits(options, DEFAULT_LIMITS))
  componentsByWorld.set(world, state.components)
  states.set(world, state)
  observeStreamFlags(state)
  observeBounds(state)
  observeDetectors(state)
  observeNodeEntities(state)
  observeViewers(state)
  observeOwners(state)
  return world
}

/** Changes limits while the game runs. What is left out stays as it is. */
export function tuneNearlands(world: World, tuning: Tuning): void {
  const state = stateOf(world)
  checkOptions('tuneNearlands', tuning, TUNING_OPTIONS)
  state.limits = readLimits(tuning, state.limits)
}

/**
 * Despawns and releases everything, and removes the library's own entities. Called from a hook, it takes effect as
 * the call that ran the hook ends.
 */
export function detachNearlands(world: World): void {
  withHooks(stateOf(world), (state) => {
    state.detach ??= () => tearDown(state)
  })
}

function tearDown(state: WorldState): void {
  const { world, bounds, components } = state
  for (const live of [...state.lives, ...state.abandoned]) if (live) endLive(state, live)
  takeSettledLoads(state)
  dropUnwantedLoads(state, false)
  const own = [...state.zones, ...state.viewers, ...(state.clusters?.list ?? []), ...(state.patches?.list ?? [])]
  for (const { eid } of own) removeEntity(world, eid)
  for (const eid of membersOf(state.nodeEntities.set)) removeEntity(world, eid)
  for (const eid of membersOf(state.owners.watched)) removeComponent(world, eid, Owner)
  for (const eid of membersOf(bounds.all)) removeComponent(world, eid, Visible, components.SpatialBounds)
  for (const stop of state.unobserve) stop()
  state.detached = true
  states.delete(world)
}

function createState(world: World, settings: Settings, limits: Limits): WorldState {
  return {
    world,
    components: componentsByWorld.get(world) ?? createComponents(),
    settings,
    limits,
    refresh: {
      stamp: 1,
      dirty: false,
      urgent: false,
      running: false,
      skipped: false,
      lastAt: -Infinity,
      ranksStale: false,
      hints: new Int32Array(1),
    },
    kinds: createKinds(),
    rows: createRows(),
    tree: createStore(settings.tree, settings.up),
    grids: [],
    zones: [],
    nodeEntities: createNodeEntities(),
    tickets: createTickets(),
    loads: createLoads(),
    cache: { oldestAt: Infinity, arrivals: 0, untagged: false },
    flagged: createEntitySet(),
    pending: new IdList(),
    lives: [],
    movers: createEntitySet(),
    regions: new Map(),
    nextRegion: 1,
    abandoned: [],
    hasSpawned: false,
    saved: new Map(),
    destroyed: new Set(),
    keptRows: new Set(),
    bounds: createBounds(createStore(settings.tree, settings.up)),
    owners: createOwners(),
    viewers: [],
    clusters: undefined,
    patches: undefined,
    depth: 0,
    detach: undefined,
    detached: false,
    unobserve: [],
  }
}
