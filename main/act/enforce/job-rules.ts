import type { JobFlag, JobRow } from '../../../shared/contract/dashboard';
import { plural } from '../../../shared/format';
import { expandHostList } from '../../../shared/hosts/hostlist';
import { operatorOfRule } from '../../../shared/rule-operator';
import type { Rule } from '../../config/policy/enforcement-settings';
import type { Clause } from '../../config/policy/query/parse-query';
import { subjectOfRule } from '../../config/policy/query/where';
import type { Fleet } from '../../fleet/fleet';
import { allOf, type Answer, hostTest } from '../../rules/query/decide';
import { figureTest, namesTest } from '../../rules/query/fields';
import type { Actions } from './actions';
import { MatchTimes } from './match-times';
import { fitsKeys } from './rule-match';

const EVERY_MS = 30_000;

/** The running jobs that have a flag. */
export type JobSource = () => Promise<readonly JobRow[]>;

export interface JobMatch {
  job: JobRow;
  rule: Rule;
}

function answerFor(clause: Clause, job: JobRow, hosts: readonly string[]): Answer {
  const { field, names } = clause;
  if (field === 'flag') return job.flags.some((flag) => names.includes(flag));
  if (field === 'host') return hostTest(clause)(hosts);
  if (field === 'user') return [job.user, String(job.uid)].some(namesTest(names));
  if (field === 'job') return namesTest(names)(job.id);
  return figureTest(clause)(field === 'age' ? job.elapsedSeconds : job.allocated.gpus);
}

export async function jobMatchesIn(
  fleet: Fleet,
  rules: readonly Rule[],
  source: JobSource,
): Promise<JobMatch[]> {
  const forJobs = rules.filter((rule) => subjectOfRule(rule) === 'jobs');
  if (forJobs.length === 0) return [];
  return (await source()).flatMap((job) => {
    const { user, uid, elapsedSeconds, usedCores, usedBytes, allocated } = job;
    const hosts = job.hosts
      ? expandHostList(job.hosts).flatMap((host) => fleet.nodes.get(host)?.names ?? host)
      : [];
    const use = {
      cpuPercent: (usedCores ?? 0) * 100,
      cpuSeconds: 0,
      rssBytes: usedBytes ?? 0,
      gpus: allocated.gpus ?? 0,
    };
    const holds = (clause: Clause): Answer => answerFor(clause, job, hosts) === !clause.negated;
    const rule = forJobs.find(
      (each) =>
        allOf(each.where?.clauses ?? [], holds) &&
        fitsKeys(each, { user, uid, ageSeconds: elapsedSeconds ?? 0 }, use, hosts),
    );
    return rule ? [{ job, rule }] : [];
  });
}

function describeFlag(flag: JobFlag, { allocated: { cores, gpus } }: JobRow): string {
  if (flag === 'idle') return `leaves its ${plural(cores ?? 0, 'core')} idle`;
  return flag === 'idle-gpus' ? `leaves its ${plural(gpus ?? 0, 'GPU')} idle` : `is flagged ${flag}`;
}

/** Lets rules report a job, such as one that leaves its GPUs idle, once. A job is the scheduler's, so nothing else is done. */
export class JobRules {
  /** Jobs are measured on the floor beside this one, so the engine provides them. */
  source: JobSource = () => Promise.resolve([]);
  private readonly times = new MatchTimes();
  private told = new Set<string>();
  private lookedAt = -Infinity;

  constructor(private readonly actions: Actions) {}

  async pass(): Promise<void> {
    const { fleet, clock } = this.actions.context;
    if (this.actions.mode === 'off' || clock.monotonic() - this.lookedAt < EVERY_MS) return;
    this.lookedAt = clock.monotonic();
    const matches = await jobMatchesIn(fleet, fleet.policy.enforcement.rules, this.source);
    this.times.startLook(this.lookedAt);
    const told = new Set<string>();
    for (const match of matches) {
      const key = JSON.stringify([match.rule.name, match.job.id]);
      if (this.times.heldForMs(key) < match.rule.for) continue;
      if (!this.told.has(key)) await this.tell(match);
      told.add(key);
    }
    this.told = told;
  }

  private async tell({ job, rule }: JobMatch): Promise<void> {
    const { actions } = this;
    const { id, user, hosts, flags, startedAt } = job;
    const operator = operatorOfRule(rule.name);
    const subject = `job ${id} of ${user} on `;
    const { entries } = await actions.auditReader.query({ event: 'notice', user, text: subject, limit: 100 });
    if (entries.some((entry) => entry.operator === operator && entry.at >= (startedAt ?? 0))) return;
    const detail = `${subject}${hosts} ${flags.map((flag) => describeFlag(flag, job)).join(' and ')}`;
    actions.record(operator, 'notice', rule.action, [{ user, host: hosts, detail }]);
    actions.announce({
      event: 'notice',
      message: `${rule.name} matches: ${detail}`,
      rule: rule.name,
      silent: rule.silent,
      processes: [],
      job: { id, user, hosts, flags },
    });
  }
}
