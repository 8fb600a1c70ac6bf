import react from '@vitejs/plugin-react';
import { build, type InlineConfig } from 'vite';

// The notices of the libraries that a bundle holds travel with it.
const license = { fileName: 'licenses.md' };

function nodeBundle(outDir: string, input: Record<string, string>): InlineConfig {
  return {
    build: {
      ssr: true,
      target: 'node20',
      outDir,
      license,
      rolldownOptions: { input, external: ['electron'] },
    },
  };
}

const worker = 'main/engine/threads/worker.ts';

const bundles: Record<string, InlineConfig> = {
  cli: {
    ...nodeBundle('dist/cli', { rackwarden: 'app/cli/main.ts', worker }),
    // Hundreds of small library files would slow every command's start. These two have native parts.
    ssr: { noExternal: true, external: ['ssh2', 'libsql'] },
  },
  desktop: nodeBundle('dist/desktop', {
    main: 'app/desktop/main.ts',
    engine: 'app/desktop/engine-process.ts',
    worker,
  }),
  // A sandboxed preload must be one CommonJS file.
  preload: {
    ssr: { noExternal: true },
    build: {
      ssr: true,
      outDir: 'dist/preload',
      rolldownOptions: {
        input: 'app/preload/preload.ts',
        external: ['electron'],
        output: { format: 'cjs', entryFileNames: 'preload.cjs' },
      },
    },
  },
  renderer: {
    root: 'renderer',
    base: './',
    plugins: [react()],
    build: { outDir: '../dist/renderer', emptyOutDir: true, license, chunkSizeWarningLimit: 2000 },
  },
};

const asked = process.argv.slice(2);
for (const [name, config] of Object.entries(bundles)) {
  if (asked.length === 0 || asked.includes(name))
    await build({ configFile: false, logLevel: 'warn', ...config });
}
