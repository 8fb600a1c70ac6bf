import { printable } from '../../shared/format';
import type { SchedulerEvidence } from './evidence';
import { SchedulerSet } from './scheduler-set';
import type { SchedulerWatch } from './scheduler-watch';
import type { Schedulers, SchedulersOptions } from './schedulers';

export function createSchedulers(options: SchedulersOptions): Schedulers {
  const schedulers = new SchedulerSet(options);
  const evidence = new Map<string, SchedulerEvidence>();

  const knowing = (host: string): SchedulerWatch[] =>
    schedulers.watches.filter((watch) => watch.nodesOf(host).length > 0);

  /** Where schedulers share an inventory, one has no say about a node that is plainly another's alone. */
  function responsibleFor(host: string): SchedulerWatch[] {
    if (schedulers.watches.length < 2) return schedulers.watches;
    const owners = knowing(host);
    if (owners.length === 0) return schedulers.watches;
    const daemons = schedulers.signs.get(host)?.daemons;
    return schedulers.watches.filter(
      (watch) => owners.includes(watch) || watch.state !== 'complete' || daemons?.has(watch.kind),
    );
  }

  function evidenceFor(host: string): SchedulerEvidence {
    const { mode } = schedulers;
    const answers = responsibleFor(host).map((watch) => watch.allocationsOn(host));
    const known = evidence.get(host);
    const unchanged =
      known?.mode === mode &&
      known.answers.length === answers.length &&
      known.answers.every((answer, index) => answer === answers[index]);
    if (unchanged) return known;
    const fresh = { mode, answers };
    evidence.set(host, fresh);
    return fresh;
  }

  async function setDrained(host: string, reason: string | null): Promise<void> {
    const owners = knowing(host);
    const watch = owners.find((owner) => owner.view().status.canDrain) ?? owners[0];
    if (watch === undefined) throw new Error(`no scheduler knows a node named ${host}`);
    await watch.setDrained(host, reason);
  }

  return {
    mode: () => schedulers.mode,
    evidenceFor,
    views: () => schedulers.watches.map((watch) => watch.view()),
    reportFor: (host) => knowing(host)[0]?.nodesOf(host)[0] ?? null,
    jobsOn: (host) => schedulers.watches.flatMap((watch) => watch.jobsOn(host)),
    hostsOf: (job) => [
      ...new Set(
        schedulers.watches.flatMap((watch) => (watch.kind === job.scheduler ? watch.hostsOf(job) : [])),
      ),
    ],
    findJob: (kind, name) => schedulers.watches.find((watch) => watch.kind === kind)?.findJob(name) ?? null,
    async askNow() {
      await Promise.all(schedulers.watches.map((watch) => watch.askNow()));
    },
    noticeNode: (node) => schedulers.notice(node),
    reconfigure() {
      evidence.clear();
      schedulers.reconfigure();
    },
    distrust() {
      for (const watch of schedulers.all) watch.distrust();
    },
    // A scheduler prints a reason as it is, where a second line could pass for another node.
    drain: (host, reason) => setDrained(host, printable(reason)),
    resume: (host) => setDrained(host, null),
    close: () => schedulers.close(),
  };
}
