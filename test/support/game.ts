// Plays the sample game in a page, a frame at a time.

/** Runs in the page. Each frame is followed by a turn of the event loop, in which the worker's results come in. */
function addDriver() {
  const turn = (ms = 0) => new Promise((resolve) => setTimeout(resolve, ms))
  window.drive = {
    async frames(count, seconds = 0.05) {
      for (let i = 0; i < count; i++) {
        sample.step(seconds, i === count - 1)
        await turn()
      }
    },
    /** Steps until `done` holds, and draws every `drawEvery`th frame and the last. */
    async until(done, { seconds = 0.05, drawEvery = Infinity, most = 20_000 } = {}) {
      for (let frame = 1; !done(sample.game()); frame++) {
        if (frame > most) throw new Error(`It never came true that ${done}`)
        sample.step(seconds, frame % drawEvery === 0)
        await turn(sample.streamStats(sample.game()).loading > 0 ? 5 : 0)
      }
      sample.step(seconds)
    },
    async settle() {
      await sample.settled()
      await drive.frames(4)
      await drive.until((game) => !game.journey && ['queued', 'loading'].every((name) => !sample.streamStats(game)[name]))
      await drive.frames(12, 0.2)
    },
    async walkTo(x, y, options) {
      sample.game().intent.goal = { x, y }
      await drive.until((game) => !game.intent.goal, options)
    },
    hero: () => sample.placeOf(sample.game().hero),
    async zoom(metres) {
      sample.game().camera.zoom = metres
      await drive.frames(12, 0.2)
    },
  }
}

/** `radius` keeps a test from waiting for kilometres of land. */
export async function startGame(page, url, { radius = 700, query = '' } = {}) {
  await page.goto(`${url}?manual${query}`)
  await page.waitForFunction(() => window.sample, null, { polling: 50 })
  await page.evaluate(addDriver)
  await page.evaluate((radius) => {
    sample.game().settings.radius = radius
    return drive.settle()
  }, radius)
}

export async function dropFile(page, name, bytes) {
  const drop = ([name, base64]) => {
    const dataTransfer = new DataTransfer()
    dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name))
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }))
    return new Promise((resolve) => setTimeout(resolve, 500)).then(drive.settle)
  }
  await page.evaluate(drop, [name, Buffer.from(bytes).toString('base64')])
}
