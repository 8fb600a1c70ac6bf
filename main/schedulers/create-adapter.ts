import type { Adapter } from './adapter';
import { commandAdapter } from './command/command';
import type { AdapterSettings } from './settings';
import { slurmAdapter } from './slurm/slurm';

/** `probing`: only a client was found, so the cluster may not have this scheduler at all. */
export function createAdapter(settings: AdapterSettings, { probing }: { probing: boolean }): Adapter {
  switch (settings.kind) {
    case 'slurm':
      return slurmAdapter(settings, probing);
    case 'ducc':
    case 'command':
      return commandAdapter(settings);
    default:
      return {
        label: settings.kind,
        containerKind: settings.kind,
        intervalMs: 15_000,
        ask: () => Promise.reject(new Error('it has no adapter')),
      };
  }
}
