// Tile objects of a kind that the game defines. Its hooks are the game's, so their textures are loaded here.
import type { World } from 'bitecs'
import type { StreamObject } from '../../api/index.js'
import { optionsOf } from '../../api/index.js'
import type { Ties } from '../bound.js'
import { createTies, tie } from '../bound.js'
import type { Sheet } from './sheets.js'
import { holdSheets, releaseSheets } from './sheets.js'

interface Guest {
  readonly eid: number
  readonly object: StreamObject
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
  readonly sheetsFor: (object: StreamObject) => Sheet[]
  readonly draw: (eid: number, object: StreamObject) => void
}

/** They are tried for as long as they are spawned, with waits that double up to this many milliseconds. */
const LONGEST_WAIT = 5000

export function createGuests(world: World, sheetsFor: Guests['sheetsFor'], draw: Guests['draw']): Guests {
  const waiting = new Set<Guest>()
  const ties = createTies<Guest>(world, (guest) => {
    guest.gone = true
    waiting.delete(guest)
    releaseSheets(guest.sheets ?? [])
  })
  return { ties, waiting, sheetsFor, draw }
}

export function addGuest({ ties, waiting }: Guests, eid: number, object: StreamObject): void {
  const guest: Guest = { eid, object, sheets: undefined, tries: 0, dueAt: -Infinity, gone: false }
  tie(ties, eid, guest, () => true)
  waiting.add(guest)
}

function load({ ties, sheetsFor }: Guests, guest: Guest): void {
  const { retry, now, onError } = optionsOf(ties.world)
  const take = (sheets: Sheet[]): void => {
    if (guest.gone) releaseSheets(sheets)
    else guest.sheets = sheets
  }
  const held = holdSheets(ties.world, sheetsFor(guest.object))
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
      guests.draw(guest.eid, guest.object)
    } catch (error) {
      guests.ties.options.onError(error, guest.object)
    }
  }
}
