import { resolve } from 'node:path';
import envPaths from 'env-paths';

/** The folder for settings, history and the audit log. The desktop app and the command line share it. */
export function defaultHome(): string {
  return resolve(process.env.RACKWARDEN_HOME || envPaths('rackwarden', { suffix: '' }).data);
}
