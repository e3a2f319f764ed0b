// With ?manual in its address the page runs no loop. This hands the game to a test, or to the console, as `sample`.

import { query } from 'bitecs'
import {
  componentsOf,
  entityOf,
  explainObject,
  findObjects,
  getObject,
  groundTextureAt,
  heightAt,
  objectOf,
  progressOf,
  streamStats,
} from 'nearlands'
import { Sprite } from '../art/sprites.js'
import * as components from '../game/components.js'
import { forEachTreeNear } from '../game/land-kinds.js'
import { travelToBeacon } from '../systems/travel.js'

export function expose(handles: object): void {
  const library = {
    getObject,
    groundTextureAt,
    findObjects,
    progressOf,
    travelToBeacon,
    query,
    componentsOf,
    entityOf,
    explainObject,
    heightAt,
    objectOf,
    streamStats,
    forEachTreeNear,
  }
  Object.assign(window, { sample: { ...handles, ...components, ...library, Sprite } })
}
