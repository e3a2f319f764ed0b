// The seed of a scatter that was given none. It follows from the batch's name, so that two species stand apart; but where
// plants were felled under another seed, that one stands. A client has only the felled plants nearby, so a server tells its seed.

import type { Context } from '../../core/context.js'
import { claimSource, readBatch, type Source, sourceOf } from '../../core/records.js'
import { readFelledRecord, readSeedRecord } from '../../kernels/clusters/records.js'
import { seedOfName } from '../../kernels/clusters/scatter.js'
import { jsonToBytes } from '../../util/bytes.js'
import type { Planting, Plantings } from './state.js'

/** Releases before the seed followed from the name had this default, and a save of version 2 names no seed. */
const FORMER_DEFAULT = 0

function seedsOfFelled(felled: Source, density: number): Set<number> {
  const cells = new Map(Array.from(felled.records.keys(), (cell) => [cell, undefined]))
  const numberings = readBatch(felled, cells, readFelledRecord).map(({ numbering }) => numbering)
  const fitting = numberings.filter((numbering) => !numbering || numbering.density === density)
  return new Set(fitting.map((numbering) => numbering?.seed ?? FORMER_DEFAULT))
}

export function defaultSeedOf(context: Context, batch: string, density: number): number {
  const seeds = sourceOf(context, 'seed', batch)
  const [told] = seeds.ledger.isServed ? [] : readBatch(seeds, seeds.records, readSeedRecord)
  if (told !== undefined) return told
  const own = seedOfName(batch)
  const saved = seedsOfFelled(sourceOf(context, 'felled', batch), density)
  if (saved.size === 0 || saved.has(own)) return own
  return saved.has(FORMER_DEFAULT) ? FORMER_DEFAULT : Math.min(...saved)
}

/** After records have come. Returns whether the scatter will be planted afresh, with another seed. */
export function followSeed({ context, Scatter }: Plantings, planting: Planting): boolean {
  const { batch, rule } = planting.species
  planting.isOutdated ||=
    Scatter.seed[planting.eid] === undefined && defaultSeedOf(context, batch, rule.density) !== rule.seed
  return planting.isOutdated
}

export function claimSeed(plantings: Plantings, planting: Planting): void {
  const { seeds, species } = planting
  let isTold = false
  claimSource(seeds, {
    collect() {
      if (seeds.ledger.isServed && !isTold) seeds.dirty.add('')
      isTold = seeds.ledger.isServed
    },
    give: () => jsonToBytes(species.rule.seed),
    take: () => followSeed(plantings, planting),
  })
}
