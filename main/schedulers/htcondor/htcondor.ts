import type { AdapterSettings } from '../../config/policy/scheduler-settings';
import type { Adapter } from '../adapter';
import { clockOf, runSections } from '../sections';
import { JOB_ATTRIBUTES, readJobAds, readSlots, SLOT_ATTRIBUTES } from './ads';
import { readAnswer } from './answer';
import script from './ask.sh?raw';

export function htcondorAdapter({ path = '' }: AdapterSettings<'htcondor'>): Adapter {
  const variables = {
    path,
    slot_attributes: SLOT_ATTRIBUTES.join(','),
    job_attributes: JOB_ATTRIBUTES.join(','),
  };
  return {
    label: 'HTCondor',
    containerKind: 'htcondor',
    intervalMs: 30_000,
    async ask(connection) {
      const reply = await runSections(connection, 'htcondor', variables, script);
      return readAnswer(readSlots(reply.get('slots')), readJobAds(reply.get('jobs')), clockOf(reply));
    },
  };
}
