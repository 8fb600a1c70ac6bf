import { Command } from 'commander';
import type { ClusterRequest } from '../../shared/contract/session';
import { addTargetOptions, clusterRequestOf, type TargetOptions } from '../cli/targets';

/** Electron acts on these itself. Any other unknown flag is an error: a misspelt --read-only must not pass. */
const RUNTIME_SWITCH =
  /^--(inspect|remote-debugging-|no-sandbox|disable-|enable-|force-|ozone-|gtk-version|js-flags|lang=|password-store|use-gl|use-angle)/;

export interface LaunchOptions {
  cluster: ClusterRequest | null;
  readOnly: boolean;
}

/** Throws commander's error, or an `InputError`. `args` holds neither the executable nor the app's folder. */
export function parseLaunchOptions(args: readonly string[]): LaunchOptions {
  const { readOnly = false, ...targets } = addTargetOptions(new Command('rackwarden-desktop'))
    .usage('[TARGETS] [options]')
    .exitOverride()
    .configureOutput({ outputError: () => undefined })
    .parse(args, { from: 'user' })
    .opts<TargetOptions>();
  return { cluster: Object.keys(targets).length === 0 ? null : clusterRequestOf(targets), readOnly };
}

export function ownArguments(argv: readonly string[], packaged: boolean): string[] {
  return argv.filter((argument) => !RUNTIME_SWITCH.test(argument)).slice(packaged ? 1 : 2);
}
