// The page: it starts a game, runs the loop, and changes lands.
import { createSettings } from './game/game.js'
import { adaptQuality, applyQuality, createQuality, resolutionAt } from './game/quality.js'
import type { Inspector } from './inspector/inspector.js'
import { clamp } from './maths.js'
import { createRenderer, type Renderer } from './render/renderer.js'
import { stepGame } from './systems/index.js'
import { listenToControls } from './ui/controls.js'
import { announce, CANCELLED, drawCurtain, element, messageOf, WOULD_WORK } from './ui/dom.js'
import { listenToMenu } from './ui/menu.js'
import { beginPlay, type Play, type PlayOptions } from './ui/play.js'
import { keepMapFile, keptMapFile } from './ui/storage.js'

/** A longer frame slows the game down rather than making it leap. */
const LONGEST_FRAME = 0.2

// ?quality=0…1 fixes the quality. ?manual runs no loop, and lets a test step the frames.
const address = new URLSearchParams(location.search)

async function run(renderer: Renderer): Promise<void> {
  const fixedLevel = clamp(Number.parseFloat(address.get('quality') ?? ''), 0, 1)
  const adaptive = Number.isNaN(fixedLevel)
  const quality = createQuality(adaptive ? (renderer.software ? 0 : 0.8) : fixedLevel, adaptive)
  const settings = createSettings()
  let play: Play | undefined
  let inspector: Inspector | undefined
  let overtaken = false

  const step = (seconds: number, drawn = true): void => {
    if (overtaken) drawCurtain('Your game has gone on in another window. Click or tap to carry on here.')
    if (!play || overtaken) return
    const { game } = play
    game.camera.width = Math.max(innerWidth, 1)
    game.camera.height = Math.max(innerHeight, 1)
    // The inspector divides by the frames that are drawn.
    stepGame(game, seconds, drawn && !game.journey ? inspector?.timings : undefined)
    play.update()
    // Behind the curtain, drawing would only take time from loading.
    if (!drawn || game.journey) return
    inspector?.update(game)
    renderer.draw(game, resolutionAt(quality, innerWidth * innerHeight, devicePixelRatio))
  }

  // One change of land at a time, in the order in which they were asked for.
  let changing = Promise.resolve()
  const changeLand = (options: Omit<PlayOptions, 'settings'>): Promise<void> => {
    changing = changing.then(async () => {
      try {
        settings.frozen = false
        play = await beginPlay({ ...options, settings }, () => play?.end())
        overtaken = false
        element('home').hidden = !options.file
        await keepMapFile(options.file)
      } catch (error) {
        const problem = error === CANCELLED ? 'Nothing was opened.' : `That land cannot be played: ${messageOf(error)}`
        announce(options.file ? `${problem} ${WOULD_WORK}` : problem)
      }
    })
    return changing
  }

  listenToMenu(changeLand, () => play?.file)
  listenToControls({
    game: () => play?.game,
    isPainted: renderer.stage.isPainted,
    clicked: (picked) => inspector?.explain(picked) ?? false,
    async toggleInspector() {
      const { openInspector } = await import('./inspector/inspector.js')
      inspector = inspector ? inspector.close() : openInspector(renderer.stage, settings, quality)
    },
  })
  // One window plays at a time. It saves as it is left, and another takes that save up as it is entered.
  let replaced: Play | undefined
  const catchUp = (): void => {
    if (play === replaced || !play?.giveWay()) return
    replaced = play
    void changeLand({ file: play.file })
  }
  for (const type of ['pagehide', 'blur']) addEventListener(type, () => play?.save())
  for (const type of ['pointerdown', 'keydown']) addEventListener(type, catchUp, { capture: true })
  document.addEventListener('visibilitychange', () => (document.hidden ? play?.save() : catchUp()))
  addEventListener('storage', () => (overtaken = play?.giveWay() ?? false))
  element('view').addEventListener('webglcontextlost', () =>
    announce('The graphics were lost. Waiting for the browser to bring them back…'),
  )

  applyQuality(quality, settings)
  const file = await keptMapFile()
  if (file) await changeLand({ file })
  if (!play) await changeLand({})
  if (!play) return drawCurtain('The game could not start. Reload the page to try again.')

  if (address.has('manual')) {
    const { expose } = await import('./ui/manual.js')
    return expose({ step, game: () => play?.game, stage: renderer.stage, settled: () => changing })
  }
  let before = performance.now()
  requestAnimationFrame(function frame(now) {
    requestAnimationFrame(frame)
    const elapsed = Math.max(now - before, 0)
    before = now
    if (!play?.game.journey && adaptQuality(quality, elapsed)) applyQuality(quality, settings)
    step(Math.min(elapsed / 1000, LONGEST_FRAME))
  })
}

void createRenderer(element<HTMLCanvasElement>('view')).then((renderer) =>
  renderer ? run(renderer) : drawCurtain('This game needs WebGL2, which this browser lacks or has turned off.'),
)
