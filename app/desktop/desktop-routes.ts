import { type BrowserWindow, dialog, nativeTheme } from 'electron';
import { z } from 'zod';
import { desktopRoutes, type FilePurpose } from '../../shared/contract/desktop';
import type { HandlersOf, Reply } from '../../shared/contract/route';
import type { Bridge } from '../../shared/ipc';
import type { EngineHost } from './engine-host';

const FILE_TITLES: Record<FilePurpose, string> = {
  inventory: 'Open an inventory',
  policy: 'Choose a policy file',
  'ssh-config': 'Choose an ssh_config file',
};

function isDesktopRoute(name: string): name is keyof typeof desktopRoutes {
  return Object.hasOwn(desktopRoutes, name);
}

/** Answers the desktop's own routes, and passes the rest to the engine, which checks them itself. */
export function createDispatch(window: BrowserWindow, engine: EngineHost): Bridge['callForJson'] {
  const handlers: HandlersOf<typeof desktopRoutes> = {
    'desktop.state': () => engine.state,
    'desktop.chooseFile': async ({ purpose }) => {
      // No filter by extension: inventories are recognised by content, and often have none.
      const { filePaths } = await dialog.showOpenDialog(window, {
        title: FILE_TITLES[purpose],
        properties: ['openFile', 'showHiddenFiles'],
      });
      return filePaths[0] ?? null;
    },
    'desktop.setTheme': ({ theme }) => {
      nativeTheme.themeSource = theme;
      return null;
    },
  };
  async function answer(name: keyof typeof desktopRoutes, input: unknown): Promise<Reply<unknown>> {
    const parsed = desktopRoutes[name].input.safeParse(input);
    if (!parsed.success) return { ok: false, code: 'bad-input', message: z.prettifyError(parsed.error) };
    const handler = handlers[name] as (input: unknown) => unknown;
    return { ok: true, value: await handler(parsed.data) };
  }
  return async (name, input) =>
    isDesktopRoute(name) ? JSON.stringify(await answer(name, input)) : engine.callForJson(name, input);
}
