import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { imagerySource } from 'nearlands/formats'
import { expect, onTestFinished, test, vi } from 'vitest'

const codec = (name) => readFileSync(createRequire(import.meta.url).resolve(`@jsquash/webp/codec/${name}.wasm`))

test('a failed download of the decoder is told as that, and is tried again', async () => {
  const encoder = await import('@jsquash/webp/encode.js')
  await encoder.init(await WebAssembly.compile(codec('enc/webp_enc_simd')))
  const file = await encoder.default(
    { width: 4, height: 4, data: new Uint8ClampedArray(64).fill(255) },
    { lossless: 1 },
  )
  const read = () => imagerySource('{z}/{x}/{y}.webp', { longitude: 0, latitude: 0, maxZoom: 0, read: () => file })
  // As in a browser, the decoder has to fetch its code.
  const { getBuiltinModule } = process
  process.getBuiltinModule = undefined
  const fetch = vi.spyOn(globalThis, 'fetch').mockRejectedValue(new TypeError('Failed to fetch'))
  vi.spyOn(console, 'warn').mockImplementation(() => {})
  onTestFinished(() => {
    process.getBuiltinModule = getBuiltinModule
    vi.restoreAllMocks()
  })

  await expect(read()).rejects.toThrow(/decoder could not be downloaded/)

  fetch.mockResolvedValue(new Response(codec('dec/webp_dec'), { headers: { 'content-type': 'application/wasm' } }))
  await expect(read()).resolves.toBeDefined()
})
