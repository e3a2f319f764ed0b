// Textures that an entity needs once it has spawned: for a tile object whose hooks are the game's, or for a changed tile.
import type { World } from 'bitecs'
import type { StreamObject } from '../../api/index.js'
import { optionsOf } from '../../api/index.js'
import type { Ties } from '../bound.js'
import { createTies, tie } from '../bound.js'
import type { Sheet } from './sheets.js'
import { holdSheets, releaseSheets } from './sheets.js'

interface Guest {
  readonly object: StreamObject
  readonly wanted: Sheet[]
  readonly draw: () => void
  /** What it holds, once that has loaded. */
  sheets: Sheet[] | undefined
  tries: number
  /** When to try again; Infinity while a try is under way. */
  dueAt: number
  gone: boolean
}

export interface Guests {
  readonly ties: Ties<Guest>
  readonly waiting: Set<Guest>
}

/** They are tried for as long as they are spawned, with waits that double up to this many milliseconds. */
const LONGEST_WAIT = 5000

export function createGuests(world: World): Guests {
  const waiting = new Set<Guest>()
  const ties = createTies<Guest>(world, (guest) => {
    guest.gone = true
    waiting.delete(guest)
    releaseSheets(guest.sheets ?? [])
  })
  return { ties, waiting }
}

export function addGuest(
  { ties, waiting }: Guests,
  eid: number,
  object: StreamObject,
  wanted: Sheet[],
  draw: () => void,
): void {
  const guest: Guest = { object, wanted, draw, sheets: undefined, tries: 0, dueAt: -Infinity, gone: false }
  tie(ties, eid, guest, () => true)
  waiting.add(guest)
}

function load({ ties }: Guests, guest: Guest): void {
  const { retry, now, onError } = optionsOf(ties.world)
  const take = (sheets: Sheet[]): void => {
    if (guest.gone) releaseSheets(sheets)
    else guest.sheets = sheets
  }
  const held = holdSheets(ties.world, guest.wanted)
  guest.dueAt = Infinity
  if (Array.isArray(held)) take(held)
  else
    held.then(take, (error) => {
      guest.dueAt = now() + Math.min(retry.ms * 2 ** guest.tries++, LONGEST_WAIT)
      if (guest.tries === retry.attempts && !guest.gone) onError(error, guest.object)
    })
}

export function serveGuests(guests: Guests, now: number): void {
  if (guests.waiting.size === 0) return
  for (const guest of guests.waiting) {
    if (now >= guest.dueAt) load(guests, guest)
    if (!guest.sheets) continue
    guests.waiting.delete(guest)
    try {
      guest.draw()
    } catch (error) {
      guests.ties.options.onError(error, guest.object)
    }
  }
}
