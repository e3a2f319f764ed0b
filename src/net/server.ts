import { addComponent, addEntity, observe, onAdd, onRemove, query, type World } from 'bitecs'
import { streamingOf } from '../api/streaming.js'
import { complain, timeOf } from '../core/context.js'
import { checkEntity, discard, refuseEntity } from '../core/entities.js'
import { peek, use } from '../core/features.js'
import { systemContextOf, withHooks } from '../core/hooks.js'
import { sendingEvents } from '../features/detectors/events.js'
import { keepMembers } from '../features/detectors/volumes.js'
import { recordingObjects } from '../features/objects/parts/records.js'
import {
  checkChoice,
  checkFinite,
  checkFunction,
  checkNames,
  checkOptions,
  checkPositive,
  refuse,
  show,
} from '../util/checks.js'
import { misuse } from '../util/error.js'
import { IdList, push } from '../util/id-list.js'
import { addToSet, createIdSet, type IdSet, inSet, popFromSet, removeFromSet } from '../util/id-set.js'
import { beginLife, beginTick, createEntities, type Encoding } from './entities.js'
import { type Schema, schemaOf } from './fields.js'
import { createInputs } from './inputs.js'
import { noVersions, serve } from './messages.js'
import { addView, createPlaces, followRecords, removeView } from './places.js'
import { type Client, type Server, serverOf, serving } from './server-state.js'
import { Networked, NetworkedEverywhere } from './tags.js'
import type { Step } from './wire.js'

export interface ServerOptions {
  /** By a name that is the same on both sides. */
  components: Readonly<Record<string, object>>
  /** What `applyInputs` calls for each input, and the milliseconds between two ticks: 10 to 1,000, and by default 50. */
  step?: Step
  tickMs?: number
  /** By a component's name: its floats are rounded to multiples of this, and take fewer bytes. */
  precision?: Readonly<Record<string, number>>
  /** The components that a client gets of its own player alone. */
  ownerOnly?: readonly string[]
}

export interface AddClientOptions {
  /** What these have entered is sent, and the world's changes in their reach. */
  detectors: readonly number[]
  /** The bytes are the caller's to keep. False means that they were not taken, and a later message makes up for them. */
  send(bytes: Uint8Array<ArrayBuffer>): unknown
  /** Asked in each tick for each entity in reach. False keeps it from this client. */
  sees?(eid: number): boolean
  /** The entity that its inputs move. It is tagged `Networked`, and this client always has it, exactly. */
  player?: number
}

/** A client is started afresh at most once in so many milliseconds. */
const FRESH_START_MS = 500

function fieldsOf(schema: Schema, components: ServerOptions['components'], option: string, name: string): number[] {
  checkChoice(`a name in ${option}`, name, Object.keys(components))
  return [...schema.fields.keys()].filter((i) => schema.fields[i].component === components[name])
}

function readEncoding(schema: Schema, { components, precision = {}, ownerOnly = [] }: ServerOptions): Encoding {
  const { fields } = schema
  const encoding = {
    precisions: new Float64Array(fields.length),
    hidden: new Uint8Array(fields.length),
    counter: { version: 0 },
  }
  if (typeof precision !== 'object' || precision === null)
    refuse('precision', precision, 'an object with a step for each component')
  for (const [name, step] of Object.entries(precision)) {
    const floats = fieldsOf(schema, components, 'precision', name).filter(
      (i) => fields[i].type === 'f32' || fields[i].type === 'f64',
    )
    if (floats.length === 0) misuse(`precision names ${show(name)}, which has no field of floats. Leave it out`)
    for (const i of floats) encoding.precisions[i] = checkPositive(`precision.${name}`, step)
  }
  for (const name of checkNames('ownerOnly', ownerOnly))
    for (const i of fieldsOf(schema, components, 'ownerOnly', name)) encoding.hidden[i] = 1
  return encoding
}

/** Makes a world one that sends these components, and its changes, to its clients. Call it after `attachNearlands`. */
export function attachServer(world: World, options: ServerOptions): void {
  const streaming = streamingOf(world)
  const { context } = streaming
  checkOptions('attachServer', options, ['components', 'step', 'tickMs', 'precision', 'ownerOnly'])
  if (use(context, serving).server) misuse('this world is a server already. Call attachServer once')
  const [near, everywhere] = [createIdSet(), createIdSet()]
  const isNetworked = (eid: number): boolean => inSet(near, eid) || inSet(everywhere, eid)
  const { step, tickMs = 50 } = options
  if (step !== undefined) checkFunction('step', step)
  if (checkFinite('tickMs', tickMs, 10) > 1000) refuse('tickMs', tickMs, 'from 10 to 1000')
  const schema = schemaOf(options.components)
  const encoding = readEncoding(schema, options)
  const { length } = schema.fields
  const whole = { ...encoding, precisions: new Float64Array(length), hidden: new Uint8Array(length) }
  use(context, recordingObjects)
  const server: Server = {
    entities: createEntities(context, schema, isNetworked, encoding),
    exact: createEntities(context, schema, isNetworked, whole),
    streaming,
    places: createPlaces(context),
    near,
    everywhere,
    unchecked: createIdSet(),
    clients: new Map(),
    byDetector: [],
    ClientTag: {},
    PlayerTag: {},
    warned: false,
    step,
    tickMs,
    ticks: 0,
    tickedAt: 0,
    time: step ? 0 : Math.round(timeOf(context)),
    elapsed: 0,
    events: [],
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
  stops.push(observe(world, onRemove(server.PlayerTag), (eid: number) => dropPlayer(server, eid)))
  context.teardown.push(() => {
    for (const eid of [...server.clients.keys()]) discard(context, eid)
    for (const stop of stops) stop()
  })
  use(context, serving).server = server
}

function dropPlayer({ clients }: Server, eid: number): void {
  for (const client of clients.values()) if (client.player === eid) client.player = 0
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
  checkOptions('addClient', options, ['detectors', 'send', 'sees', 'player'])
  if (!Array.isArray(options.detectors)) refuse('detectors', options.detectors, 'an array of entities from addDetector')
  const volumes = options.detectors.map((eid) => detectors.volumes[eid] ?? refuseEntity('detector', eid, 'addDetector'))
  const [send, sees] = [checkFunction('send', options.send), options.sees && checkFunction('sees', options.sees)]
  const { player = 0 } = options
  if (options.player !== undefined) {
    checkEntity(server.streaming.context, 'player', player)
    if (!server.entities.isNetworked(player)) addComponent(world, player, Networked)
    addComponent(world, player, server.PlayerTag)
    beginLife(server.exact, player)
  }
  const eid = addEntity(world)
  const client: Client = {
    eid,
    volumes,
    send,
    sees,
    player,
    inputs: createInputs(),
    events: [],
    reached: new IdList(),
    turn: 0,
    has: noVersions(),
    view: addView(server.places, volumes),
    isStalled: false,
    wantsFreshStart: false,
    beganAt: 0,
    sentAt: 0,
    promised: 0,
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
    if (client.player) push(client.reached, client.player)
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

function startAfresh({ places, time }: Server, client: Client): void {
  if (time - client.beganAt < FRESH_START_MS) return
  removeView(places, client.view)
  client.view = addView(places, client.volumes)
  client.turn = client.has.count = 0
  client.wantsFreshStart = false
}

function sendAll(server: Server): void {
  const { entities, exact, places, clients } = server
  const time = Math.round(server.step ? server.ticks * server.tickMs : timeOf(entities.context))
  server.elapsed = time - server.time
  server.time = time
  const events = server.events.splice(0)
  warnOfBounds(server)
  followRecords(places)
  beginTick(entities)
  beginTick(exact)
  gather(server)
  // `send` may add a client, which waits for the next tick, or remove one.
  for (const client of [...clients.values()]) {
    if (clients.get(client.eid) !== client) continue
    if (client.wantsFreshStart) startAfresh(server, client)
    serve(server, client, events)
  }
}

/** A system. Run it after `updateNearlands`. It gives each client at most one message, and none if nothing has changed for it. */
export function sendUpdates<W extends World>(world: W): W {
  withHooks(systemContextOf(world), sendAll, serverOf(world))
  return world
}
