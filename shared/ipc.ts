import type { Reply } from './contract/route';

/** The only two channels between the window and the desktop app. */
export const CALL_CHANNEL = 'rackwarden:call';
export const COMMAND_CHANNEL = 'rackwarden:command';

/** What the native menu and notifications may ask of the page; each is a command's id there. */
export type MenuCommand =
  | `go.${'overview' | 'rogues' | 'nodes' | 'dashboard' | 'search' | 'policy' | 'audit' | 'doctor'}`
  | 'back'
  | 'forward'
  | 'link.copy'
  | 'cluster.open'
  | 'cluster.close'
  | 'table.export-csv'
  | 'theme.toggle'
  | 'palette'
  | 'help';

/** The page's way to the engine, in the desktop app or a browser. */
export interface Bridge {
  /** Gives a `Reply` as JSON. Electron would copy an object into the page field by field, which is far slower. */
  callForJson(name: string, input: unknown): Promise<string>;
  onCommand(listener: (command: MenuCommand) => void): void;
}

/** What the preload exposes as `window.rackwarden`. `call` is for scripts that drive the window. */
export interface DesktopBridge extends Bridge {
  call(name: string, input: unknown): Promise<Reply<unknown>>;
}
