import type { AdapterSettings } from '../../config/policy/scheduler-settings';
import type { Adapter } from '../adapter';
import { clockOf, runSections } from '../sections';
import { readAllocations } from './allocations';
import script from './command.sh?raw';

/** Any script that prints allocations as JSON. DUCC's reservations arrive the same way. */
export function commandAdapter(settings: AdapterSettings<'command' | 'ducc'>): Adapter {
  const { kind, command } = settings;
  return {
    label: kind === 'ducc' ? 'DUCC' : (settings.name ?? 'The allocation script'),
    containerKind: kind === 'ducc' ? kind : (settings.containers ?? null),
    intervalMs: 15_000,
    local: true,
    async ask(connection) {
      if (command === undefined)
        throw new Error('the policy gives no `command` that prints its reservations');
      const reply = await runSections(connection, 'allocations', { command }, script);
      return readAllocations(reply.get('allocations'), kind, clockOf(reply));
    },
  };
}
