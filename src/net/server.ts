import { addComponent, addEntity, observe, onAdd, onRemove, query, type World } from 'bitecs'
import { streamingOf } from '../api/streaming.js'
import { complain, contextOf } from '../core/context.js'
import { discard, refuseEntity } from '../core/entities.js'
import { defineFeature, peek, use } from '../core/features.js'
import { systemContextOf, withHooks } from '../core/hooks.js'
import { sendingEvents } from '../features/detectors/events.js'
import { keepMembers } from '../features/detectors/volumes.js'
import { recordingObjects } from '../features/objects/parts/records.js'
import type { Streaming } from '../features/objects/state.js'
import { checkFunction, checkOptions, refuse } from '../util/checks.js'
import { misuse } from '../util/error.js'
import { IdList, push } from '../util/id-list.js'
import { addToSet, createIdSet, type IdSet, inSet, popFromSet, removeFromSet } from '../util/id-set.js'
import { beginLife, beginTick, createEntities, type Entities } from './entities.js'
import { schemaOf } from './fields.js'
import { type Client, noVersions, serve } from './messages.js'
import type { Places } from './places.js'
import { addView, createPlaces, followRecords, removeView } from './places.js'
import { Networked, NetworkedEverywhere } from './tags.js'

export interface ServerOptions {
  /** By a name that is the same on both sides. */
  components: Readonly<Record<string, object>>
}

export interface AddClientOptions {
  /** What these have entered is sent, and the world's changes in their reach. */
  detectors: readonly number[]
  /** The bytes are the caller's to keep. False means that they were not taken, and a later message makes up for them. */
  send(bytes: Uint8Array): unknown
  /** Asked in each tick for each entity in reach. False keeps it from this client. */
  sees?(eid: number): boolean
}

interface Server {
  readonly entities: Entities
  readonly streaming: Streaming
  readonly places: Places
  readonly near: IdSet
  readonly everywhere: IdSet
  /** Those that were tagged `Networked` since the last tick. */
  readonly unchecked: IdSet
  readonly clients: Map<number, Client>
  /** By detector: the clients that have it. */
  readonly byDetector: (Client[] | undefined)[]
  readonly ClientTag: object
  warned: boolean
}

const serving = /* @__PURE__ */ defineFeature((): { server?: Server } => ({}))

const serverOf = (world: World): Server =>
  peek(contextOf(world), serving)?.server ??
  misuse('this world is no server. Call attachServer(world, { components }) first')

/** Makes a world one that sends these components, and its changes, to its clients. Call it after `attachNearlands`. */
export function attachServer(world: World, options: ServerOptions): void {
  const streaming = streamingOf(world)
  const { context } = streaming
  checkOptions('attachServer', options, ['components'])
  if (use(context, serving).server) misuse('this world is a server already. Call attachServer once')
  const [near, everywhere] = [createIdSet(), createIdSet()]
  const isNetworked = (eid: number): boolean => inSet(near, eid) || inSet(everywhere, eid)
  use(context, recordingObjects)
  const server: Server = {
    entities: createEntities(context, schemaOf(options.components), isNetworked),
    streaming,
    places: createPlaces(context),
    near,
    everywhere,
    unchecked: createIdSet(),
    clients: new Map(),
    byDetector: [],
    ClientTag: {},
    warned: false,
  }
  const follow = (tag: object, members: IdSet): (() => void)[] => {
    const add = (eid: number): void => {
      if (!isNetworked(eid)) beginLife(server.entities, eid)
      addToSet(members, eid)
      addToSet(server.unchecked, eid)
    }
    for (const eid of query(world, [tag])) add(eid)
    return [
      observe(world, onAdd(tag), add),
      observe(world, onRemove(tag), (eid: number) => removeFromSet(members, eid)),
    ]
  }
  const stops = [...follow(Networked, near), ...follow(NetworkedEverywhere, everywhere)]
  stops.push(observe(world, onRemove(server.ClientTag), (eid: number) => dropClient(server, eid)))
  context.teardown.push(() => {
    for (const eid of [...server.clients.keys()]) discard(context, eid)
    for (const stop of stops) stop()
  })
  use(context, serving).server = server
}

function dropClient({ clients, byDetector, places }: Server, eid: number): void {
  const client = clients.get(eid)
  if (!client) return
  for (const volume of client.volumes)
    byDetector[volume.eid] = byDetector[volume.eid]?.filter((other) => other !== client)
  removeView(places, client.view)
  clients.delete(eid)
}

/** Returns a new entity. Remove it when the connection ends. */
export function addClient(world: World, options: AddClientOptions): number {
  const server = serverOf(world)
  const { detectors } = server.streaming
  checkOptions('addClient', options, ['detectors', 'send', 'sees'])
  if (!Array.isArray(options.detectors)) refuse('detectors', options.detectors, 'an array of entities from addDetector')
  const volumes = options.detectors.map((eid) => detectors.volumes[eid] ?? refuseEntity('detector', eid, 'addDetector'))
  const [send, sees] = [checkFunction('send', options.send), options.sees && checkFunction('sees', options.sees)]
  const eid = addEntity(world)
  const client: Client = {
    eid,
    volumes,
    send,
    sees,
    reached: new IdList(),
    turn: 0,
    has: noVersions(),
    view: addView(server.places, volumes),
    isStalled: false,
  }
  for (const volume of volumes) {
    keepMembers(detectors, volume)
    while (server.byDetector.length <= volume.eid) server.byDetector.push(undefined)
    server.byDetector[volume.eid] = [...(server.byDetector[volume.eid] ?? []), client]
  }
  server.clients.set(eid, client)
  addComponent(world, eid, server.ClientTag)
  return eid
}

/** Fills each client's `reached`, in one pass over all that the detectors have entered. */
function gather({ clients, byDetector, near, everywhere, streaming }: Server): void {
  const { volumes } = streaming.detectors
  for (const client of clients.values()) {
    client.reached.count = 0
    for (let i = 0; i < everywhere.count; i++) push(client.reached, everywhere.ids[i])
    // A detector that has gone may have left its id to another.
    for (let i = 0; i < client.volumes.length; i++) {
      const volume = client.volumes[i]
      if (volumes[volume.eid] !== volume && byDetector[volume.eid]?.includes(client))
        byDetector[volume.eid] = byDetector[volume.eid]?.filter((other) => other !== client)
    }
  }
  const members = peek(streaming.context, sendingEvents)?.members
  for (let link = 3; members && link < members.end; link += 3) {
    const detector = members.links[link]
    const own = detector < byDetector.length ? byDetector[detector] : undefined
    if (!own || !inSet(near, members.links[link + 2])) continue
    for (let i = 0; i < own.length; i++) push(own[i].reached, members.links[link + 2])
  }
}

function warnOfBounds(server: Server): void {
  const { context, bounds } = server.streaming
  while (server.unchecked.count > 0) {
    const eid = popFromSet(server.unchecked)
    if (server.warned || !inSet(server.near, eid) || inSet(server.everywhere, eid) || inSet(bounds.members, eid))
      continue
    server.warned = true
    complain(
      context,
      'misuse',
      `entity ${eid} is Networked, but no detector can enter it. Call addSpatialBounds for it`,
    )
  }
}

function sendAll(server: Server): void {
  const { entities, places, clients } = server
  warnOfBounds(server)
  followRecords(places)
  beginTick(entities)
  gather(server)
  // `send` may add a client, which waits for the next tick, or remove one.
  for (const client of [...clients.values()]) if (clients.get(client.eid) === client) serve(entities, places, client)
}

/** A system. Run it after `updateNearlands`. It gives each client at most one message, and none if nothing has changed for it. */
export function sendUpdates<W extends World>(world: W): W {
  withHooks(systemContextOf(world), sendAll, serverOf(world))
  return world
}
