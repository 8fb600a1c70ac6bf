import type { Engine, EngineOptions } from '../../main/engine/engine-api';

// From where the bundle puts this code, dist/cli.
const BUILT_WORKER = 'worker.js';

/** The engine is loaded only by the commands that need it, so that the others start at once. */
export async function startEngine(
  options: Omit<EngineOptions, 'home'>,
): Promise<{ engine: Engine; home: string }> {
  const [{ createEngine }, { defaultHome }] = await Promise.all([
    import('../../main/engine/engine'),
    import('../../main/config/site/home'),
  ]);
  const home = defaultHome();
  return {
    home,
    engine: createEngine({ home, workerFile: new URL(BUILT_WORKER, import.meta.url), ...options }),
  };
}
