// A panel that shows how the library works. It is loaded when it is first opened.

import GUI from 'lil-gui'
import type { Vector } from 'nearlands'
import type { Camera } from '../game/camera.js'
import type { Picked } from '../game/pick.js'
import type { Quality } from '../game/quality.js'
import { applyQuality, COARSEST } from '../game/quality.js'
import type { Game, Settings } from '../game/state.js'
import { palette, rgbOf } from '../palette.js'
import type { Stage } from '../render/stage.js'
import type { Subject } from './tools.js'
import { subjectOf } from './tools.js'
import './inspector.css'
import { createLines } from './lines.js'
import { countsOf, scatterMillion } from './tools.js'
import { drawFrustum, LEGEND, VIEWS } from './views.js'

export interface Inspector {
  /** The systems add their milliseconds here. */
  timings: Record<string, number>
  update(game: Game): void
  /** Returns whether it took the click. */
  explain(picked: Picked): boolean
  close(): undefined
}

type ViewName = keyof typeof VIEWS | 'terrain'

const LABELS: Record<ViewName, string> = {
  tree: 'Spatial index',
  detectors: 'Detectors',
  objects: 'Objects by flag',
  clusters: 'Clusters by level',
  terrain: 'Landscape nodes',
}
const REPORT_SECONDS = 0.5
/** From this far, in metres, the tree's nodes and the detectors are in view. */
const OVERVIEW = 750
/** A frozen view is seen from this many times as far. */
const STEP_BACK = 3

function append(parent: HTMLElement, tag: string, className: string, textContent = ''): HTMLElement {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }))
}

function addViewSwitches(folder: GUI, shown: Record<ViewName, boolean>): void {
  for (const name of Object.keys(LABELS) as ViewName[]) {
    const toggle = folder.add(shown, name).name(LABELS[name])
    const legend = append(folder.$children, 'p', 'legend')
    for (const [label, colour] of Object.entries(LEGEND[name]))
      append(legend, 'span', '', label).style.borderColor = `rgb(${colour})`
    legend.hidden = !shown[name]
    toggle.onChange((on: boolean) => Object.assign(legend, { hidden: !on }))
  }
}

const table = (rows: [string, string][]): string =>
  rows.map(([name, value]) => name + value.padStart(26 - name.length)).join('\n')

export function openInspector(stage: Stage, settings: Settings, quality: Quality): Inspector {
  const gui = new GUI({ title: 'Inspector', container: append(document.body, 'div', 'inspector') })
  const shown = { tree: true, detectors: true, objects: false, clusters: false, terrain: false }
  const tools = { explains: false, scatter: () => current && scatterMillion(current) }
  const timings: Record<string, number> = {}
  let current: Game | undefined
  let frozen: Camera | undefined
  let subject: Subject | undefined
  let zoomBefore = 0
  const before = { settings: { ...settings }, adaptive: quality.adaptive }
  let report = { at: -Infinity, frames: 0 }
  const focus = (): Vector => current?.camera.focus ?? { x: 0, y: 0, z: 0 }
  const [wires, marks] = [createLines(stage, 'wires', focus), createLines(stage, 'marks', focus)]
  const takeOver = (): unknown => Object.assign(quality, { adaptive: false })

  settings.fromAbove = true
  addViewSwitches(gui, shown)
  gui.add(settings, 'fromAbove').name('Look from above')
  gui.add(settings, 'frozen').name('Freeze the camera').listen()
  gui.add(tools, 'explains').name('Explain on a click')
  const explanation = append(gui.$children, 'pre', 'explanation')
  const tuning = gui.addFolder('Tuning')
  tuning.add(settings, 'radius', 400, 3000, 50).name('Radius, m')
  tuning.add(settings, 'cache', 0, 512, 1).name('Cache')
  tuning.add(settings, 'tier', { Low: 0, Middle: 1, High: 2 }).name('Density').listen().onChange(takeOver)
  tuning.add(settings, 'pixelError', 0.5, COARSEST, 0.1).name('Pixel error').listen().onChange(takeOver)
  tuning.add(quality, 'adaptive').name('Adapt to the frame time').listen()
  tuning.add(settings, 'flakyNetwork').name('Slow, flaky network')
  tuning.add(tools, 'scatter').name('Scatter 1,000,000 objects')
  const measures = gui.addFolder('Measures')
  measures.domElement.classList.add('measures')
  const counts = append(measures.addFolder('Counts').$children, 'pre', 'counts')
  const times = append(measures.addFolder('Milliseconds a frame').$children, 'pre', 'times')

  const writeReport = (game: Game): void => {
    counts.textContent = table(
      Object.entries(countsOf(game)).map(([name, count]) => [name, count.toLocaleString('en')]),
    )
    times.textContent = table(Object.entries(timings).map(([name, ms]) => [name, (ms / report.frames).toFixed(2)]))
    for (const name in timings) timings[name] = 0
    report = { at: game.time, frames: 0 }
  }

  return {
    timings,
    update(game) {
      if (current !== game) zoomBefore = game.camera.zoom
      if (!current) settings.pullBack = Math.max(OVERVIEW / game.camera.zoom, 1)
      if (current !== game) subject = undefined
      current = game
      report.frames++
      if (Math.abs(game.time - report.at) > REPORT_SECONDS) writeReport(game)
      for (const [name, view] of Object.entries(VIEWS))
        if (shown[name as ViewName]) view(game, name === 'clusters' ? wires : marks)
      stage.passes.nodes.container.visible = shown.terrain
      if (!tools.explains) subject = undefined
      explanation.textContent = subject?.explain() ?? (tools.explains ? 'Click a thing, or the ground.' : '')
      if (subject) {
        const [{ x, y, z }, size] = [subject.place(), 1.5 + game.camera.distance * 0.012]
        marks.colour = rgbOf(palette.gold)
        marks.box([x - size, y - size, z, x + size, y + size, z + size * 2])
      }
      if (settings.frozen !== (frozen !== undefined)) settings.pullBack *= settings.frozen ? STEP_BACK : 1 / STEP_BACK
      // Thin lines need a dark ground.
      stage.camera.uniforms.uBrightness = settings.frozen || Object.values(shown).includes(true) ? 0.68 : 1
      frozen = settings.frozen ? (frozen ?? structuredClone(game.camera)) : undefined
      if (frozen) drawFrustum(marks, frozen)
      wires.flush(game)
      marks.flush(game)
    },
    explain(picked) {
      if (tools.explains && current) subject = subjectOf(current, picked, shown.objects)
      return tools.explains
    },
    close() {
      Object.assign(settings, before.settings)
      if (current) current.camera.zoom = zoomBefore
      quality.adaptive = before.adaptive
      applyQuality(quality, settings)
      stage.passes.nodes.container.visible = false
      stage.camera.uniforms.uBrightness = 1
      gui.domElement.parentElement?.remove()
      gui.destroy()
      wires.destroy()
      marks.destroy()
    },
  }
}
