import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readAllocations } from './command/allocations';
import { readReservations as readQrstat } from './gridengine/reservations';
import { readQhost, readQstat } from './gridengine/xml';
import { readJobAds, readSlots } from './htcondor/ads';
import { readRecords } from './pbs/records';
import { readSections } from './sections';
import { readJobs } from './slurm/jobs';
import { readNodes } from './slurm/nodes';
import { readReservations } from './slurm/reservations';
import { readVitals } from './slurm/sdiag';
import { applicationsSchema } from './yarn/applications';
import { nodesSchema } from './yarn/nodes';
import { leafQueuesSchema } from './yarn/queues';
import { readReply } from './yarn/replies';
import { resourceManagersIn } from './yarn/site';

const WORDS = [
  '\n',
  ' ',
  '=',
  ' = ',
  '|m|',
  '\nm end\n',
  '[',
  ']',
  '1',
  'NodeName=',
  'ReservationName=r Nodes=',
  'Job Id: ',
  '<configuration>',
  '<property>',
];
const KEYS = [
  'apps',
  'app',
  'nodes',
  'node',
  'jobs',
  'scheduler',
  'schedulerInfo',
  'queueName',
  'queues',
  '__proto__',
];
const garbage = fc.oneof(
  fc.array(fc.oneof(fc.string(), fc.constantFrom(...WORDS))).map((parts) => parts.join('')),
  fc.object({ key: fc.constantFrom(...KEYS), maxDepth: 3 }).map((value) => JSON.stringify(value)),
);
const http = (body: string) => ({
  url: new URL('http://127.0.0.1/'),
  status: 200,
  location: '',
  date: '',
  body,
});

it.each<[string, (text: string) => unknown]>([
  ['sections', (text) => readSections(text, 'm')],
  ['squeue', (text) => readJobs(text, 'm', false)],
  ['scontrol nodes', readNodes],
  ['scontrol reservations', readReservations],
  ['sdiag', readVitals],
  ['PBS', (text) => readRecords(text, 'Job Id: ')],
  ['condor_status', readSlots],
  ['condor_q', readJobAds],
  ['qstat', (text) => readQstat(`${text}</job_info></job_info>`)],
  ['qhost', (text) => readQhost(`<qhost>${text}</qhost>`)],
  ['qrstat', readQrstat],
  ['a script', (text) => readAllocations(text, 'command', 0)],
  ['YARN applications', (text) => readReply(http(text), applicationsSchema)],
  ['YARN nodes', (text) => readReply(http(text), nodesSchema)],
  ['YARN queues', (text) => readReply(http(text), leafQueuesSchema)],
  ['yarn-site.xml', resourceManagersIn],
])('%s: garbage is read or refused with a cause, and never crashes the reader', (_name, read) => {
  fc.assert(
    fc.property(garbage, (text) => {
      try {
        read(text);
      } catch (error) {
        expect(['Error', 'InputError']).toContain((error as Error).name);
      }
    }),
    { seed: 1 },
  );
});
