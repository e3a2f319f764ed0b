import { fileURLToPath } from 'node:url'
import { defineConfig } from 'vitest/config'

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url))

export default defineConfig({
  root: here('sample-game'),
  // The flat examples stream the village's map too.
  publicDir: here('sample-game/public'),
  base: './',
  // The sample and the examples import the package by name, as a game would.
  resolve: {
    alias: [
      { find: /^nearlands$/, replacement: here('src/index.ts') },
      { find: /^nearlands\/(.+)$/, replacement: here('src/$1.ts') },
    ],
  },
  worker: { format: 'es' },
  build: {
    outDir: here('site'),
    emptyOutDir: true,
    chunkSizeWarningLimit: 800,
    rolldownOptions: { input: [here('sample-game/index.html'), here('sample-game/village/index.html')] },
  },
  test: {
    root: here('.'),
    include: ['test/**/*.test.ts'],
    // On two cores the default is one, which leaves half of the machine idle.
    maxWorkers: '100%',
    testTimeout: 240_000,
    hookTimeout: 240_000,
    execArgv: ['--expose-gc'],
  },
})
