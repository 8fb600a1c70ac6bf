import { type Finding, type Party, type Resource, STALLED_PERCENT } from '../../shared/finding';
import type { MeasuredContainer } from '../node/model/container-figures';
import type { NodeModel } from '../node/model/node-model';
import { listNames, type Parties, type Share } from './parties';
import { EXPLAINERS } from './stall-causes';

interface Waiter {
  container: MeasuredContainer;
  share: Share;
  percent: number;
}

const isJob = ({ share }: Waiter): boolean => share.group.job !== null;

/** Who waits for one resource, and because of whom. `parties` is asked for only if someone does. */
export function stallFindings(kind: Resource, model: NodeModel, parties: () => Parties): Finding[] {
  const { usage, containerTable } = model;
  const explainer = EXPLAINERS[kind];
  const figure = `${kind}StallPercent` as const;
  const waits = (percent: number): string =>
    `waits for ${explainer.noun} ${Math.round(percent)}% of the time`;
  const busiestIn = ({ members }: MeasuredContainer): Share | undefined =>
    parties().shares((process) => explainer.weightOf(process), members)[0];

  const limited: Finding[] = [];
  const waiters: Waiter[] = [];
  let longestExplained = 0;
  for (const container of containerTable.measured) {
    const percent = container.figure(figure) ?? 0;
    if (percent < STALLED_PERCENT[kind]) continue;
    const share = busiestIn(container);
    // The collector, being niced, is the first to wait.
    if (!share || container.members.some(({ pid }) => pid === model.facts.collectorPid)) {
      longestExplained = Math.max(longestExplained, percent);
      continue;
    }
    const limit = explainer.ownLimit(container, usage);
    if (limit === null) {
      waiters.push({ container, share, percent });
      continue;
    }
    const { party } = share;
    longestExplained = Math.max(longestExplained, percent);
    limited.push({
      kind,
      text: `${party.name} ${waits(percent)}; it has reached its own limit of ${limit}`,
      culprits: [party],
      sufferers: [party],
    });
  }

  // The waiting of those two kinds counts for the node too.
  const ofNode =
    (usage[figure] ?? 0) - longestExplained >= STALLED_PERCENT[kind] ? waits(usage[figure] ?? 0) : null;
  const general = ofNode ? `work here ${ofNode}` : explainer.symptom(model);
  if (waiters.length === 0 && general === null) return limited;

  const { text, culprits, pending } = explainer.cause(model, parties());
  const isCulprit = ({ group }: Share): boolean => culprits.some((culprit) => culprit.group === group);
  const others = waiters.filter(({ share }) => !isCulprit(share));
  const ranked = (others.length > 0 ? others : waiters).sort(
    (a, b) => Number(isJob(b)) - Number(isJob(a)) || b.percent - a.percent,
  );
  const [worst, ...rest] = ranked;
  let sufferers: Party[] = ranked.map(({ share }) => share.party);
  let who = general;
  if (worst && (others.length > 0 || general === null)) {
    const also = rest.length > 0 ? ` (${listNames(sufferers.slice(1))} too)` : '';
    who = `${worst.share.party.name} ${waits(worst.percent)}${also}`;
  } else {
    // Under cgroup v1 the kernel does not say which jobs wait.
    const unmeasured = containerTable.measured.filter(
      (each) => each.identity.job !== null && each.figure(figure) === null,
    );
    sufferers = unmeasured
      .flatMap((each) => busiestIn(each) ?? [])
      .filter((share) => share.group.job !== null && !isCulprit(share))
      .map(({ party }) => party);
    if (sufferers.length > 0) who = `${general}, which may slow ${listNames(sufferers)}`;
  }
  return [
    {
      kind,
      text: `${who}; ${text}`,
      culprits: culprits.map(({ party }) => party),
      sufferers,
      ...(pending && { pending }),
    },
    ...limited,
  ];
}
