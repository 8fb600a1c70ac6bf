import { z } from 'zod';
import { route } from './route';

const FILE_PURPOSES = ['inventory', 'policy', 'ssh-config'] as const;
export type FilePurpose = (typeof FILE_PURPOSES)[number];

export interface DesktopState {
  /** The app itself is opening a cluster: the one on its command line, or the one that a crash closed. */
  opening: boolean;
  /** Why that cluster did not open. */
  openError: string | null;
  /** Wall-clock milliseconds of the engine's last crash. */
  crashedAt: number | null;
}

/** What the desktop app answers by itself, over the same bridge as the engine's routes. */
export const desktopRoutes = {
  'desktop.state': route('query', z.object({})).returns<DesktopState>(),
  'desktop.chooseFile': route('query', z.object({ purpose: z.enum(FILE_PURPOSES) })).returns<string | null>(),
  'desktop.setTheme': route(
    'setting',
    z.object({ theme: z.enum(['system', 'light', 'dark']) }),
  ).returns<null>(),
};

const text = z.string().min(1).max(4096);

/** Answered beside the desktop's engine. `session.close` and `session.open` end an attachment. */
export const attachRoutes = {
  'desktop.attach': route(
    'setting',
    z.strictObject({
      host: text,
      sshConfig: text.optional(),
      remoteHome: text.optional(),
      cluster: text.optional(),
    }),
  ).returns<null>(),
};
