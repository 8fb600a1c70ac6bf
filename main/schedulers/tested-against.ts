import type { SchedulerKind } from '../../shared/scheduler';

const SCRIPTS = 'Real scripts and job cgroups, without the scheduler';

/** `doctor` prints these, and a test holds the table in docs/schedulers.md to them. */
export const TESTED_AGAINST: Record<SchedulerKind, { real: boolean; what: string }> = {
  slurm: { real: true, what: 'Real Slurm 22.05' },
  yarn: { real: true, what: 'Real Hadoop 3.5.0 and 3.3.6' },
  gridengine: { real: true, what: 'Real Grid Engine 8.1.9' },
  pbs: { real: false, what: "Stand-in commands that print OpenPBS's formats" },
  htcondor: { real: false, what: 'The real clients of HTCondor 25, without daemons' },
  ducc: { real: false, what: SCRIPTS },
  command: { real: false, what: SCRIPTS },
};
