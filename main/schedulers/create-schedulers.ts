import { printable } from '../../shared/format';
import type { SchedulerEvidence } from './evidence';
import { Roster } from './roster';
import type { SchedulerWatch } from './scheduler-watch';
import type { Schedulers, SchedulersOptions } from './schedulers';

export function createSchedulers(options: SchedulersOptions): Schedulers {
  const roster = new Roster(options);
  const evidence = new Map<string, SchedulerEvidence>();

  const knowing = (host: string): SchedulerWatch[] =>
    roster.watches.filter((watch) => watch.nodesOf(host).length > 0);

  /** Where schedulers share an inventory, one has no say about a node that is plainly another's alone. */
  function witnesses(host: string): SchedulerWatch[] {
    if (roster.watches.length < 2) return roster.watches;
    const owners = knowing(host);
    if (owners.length === 0) return roster.watches;
    const daemons = roster.signs.get(host)?.daemons;
    return roster.watches.filter(
      (watch) => owners.includes(watch) || watch.state !== 'complete' || daemons?.has(watch.kind),
    );
  }

  function evidenceFor(host: string): SchedulerEvidence {
    const { mode } = roster;
    const testimonies = witnesses(host).map((watch) => watch.testimonyFor(host));
    const known = evidence.get(host);
    const unchanged =
      known?.mode === mode &&
      known.testimonies.length === testimonies.length &&
      known.testimonies.every((testimony, index) => testimony === testimonies[index]);
    if (unchanged) return known;
    const fresh = { mode, testimonies };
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
    mode: () => roster.mode,
    evidenceFor,
    views: () => roster.watches.map((watch) => watch.view()),
    reportFor: (host) => knowing(host)[0]?.nodesOf(host)[0] ?? null,
    jobsOn: (host) => roster.watches.flatMap((watch) => watch.jobsOn(host)),
    hostsOf: (job) => [
      ...new Set(roster.watches.flatMap((watch) => (watch.kind === job.scheduler ? watch.hostsOf(job) : []))),
    ],
    async askNow() {
      await Promise.all(roster.watches.map((watch) => watch.askNow()));
    },
    noticeNode: (node) => roster.notice(node),
    reconfigure() {
      evidence.clear();
      roster.reconfigure();
    },
    distrust() {
      for (const watch of roster.all) watch.distrust();
    },
    // A scheduler prints a reason as it is, where a second line could pass for another node.
    drain: (host, reason) => setDrained(host, printable(reason)),
    resume: (host) => setDrained(host, null),
    close: () => roster.close(),
  };
}
