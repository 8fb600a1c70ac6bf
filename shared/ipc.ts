import type { Reply } from './contract/route';

/** The only two channels between the window and the desktop app. */
export const CALL_CHANNEL = 'rackwarden:call';
export const COMMAND_CHANNEL = 'rackwarden:command';

/** What the native menu and notifications may ask of the page; each is a command's id there. */
export type MenuCommand =
  | `go.${'overview' | 'rogues' | 'nodes' | 'dashboard' | 'search' | 'audit' | 'doctor'}`
  | 'cluster.open'
  | 'cluster.close'
  | 'table.export-csv'
  | 'theme.toggle'
  | 'palette'
  | 'help';

/** What the preload exposes as `window.rackwarden`. */
export interface Bridge {
  call(name: string, input: unknown): Promise<Reply<unknown>>;
  onCommand(listener: (command: MenuCommand) => void): void;
}
