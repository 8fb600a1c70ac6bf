import type { AdapterSettings } from '../config/policy/scheduler-settings';
import type { Adapter } from './adapter';
import { commandAdapter } from './command/command';
import { gridEngineAdapter } from './gridengine/gridengine';
import { htcondorAdapter } from './htcondor/htcondor';
import { pbsAdapter } from './pbs/pbs';
import { slurmAdapter } from './slurm/slurm';
import { yarnAdapter } from './yarn/yarn';

/** `probing`: only a client was found, so the cluster may not have this scheduler at all. */
export function createAdapter(settings: AdapterSettings, { probing }: { probing: boolean }): Adapter {
  switch (settings.kind) {
    case 'slurm':
      return slurmAdapter(settings, probing);
    case 'yarn':
      return yarnAdapter(settings);
    case 'pbs':
      return pbsAdapter(settings);
    case 'htcondor':
      return htcondorAdapter(settings);
    case 'gridengine':
      return gridEngineAdapter(settings);
    case 'ducc':
    case 'command':
      return commandAdapter(settings);
  }
}
