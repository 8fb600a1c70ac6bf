import { CircleCheck, Clock, Gauge, OctagonAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import type { OwnLimit, OwnView, OwnWarning } from '../../../shared/contract/own';
import { formatBytes, formatDateTime, formatPercent, plural, printable } from '../../../shared/format';
import { groupBy } from '../../../shared/group-by';
import { placeOf } from '../../../shared/in-cluster';
import { describeKnown } from '../../../shared/reply-coverage';
import { useQuery } from '../../client/use-query';
import { useSession } from '../../client/use-session';
import { showCluster, useViewedCluster } from '../../state/navigation';
import { Button } from '../../ui/button';
import { useKnown } from '../../ui/known';
import { Page } from '../../ui/panel';
import { SignedIn } from '../../ui/signed-in';
import { Callout, Loaded } from '../../ui/states';
import { OwnRoguePanel } from './own-rogues';
import { OwnPastTables, OwnProcesses } from './own-tables';
import './own.css';

/** Every user of the cluster may have this open, and each request searches the fleet. */
const INTERVAL_MS = 3000;

function Summary({ view }: { view: OwnView }): ReactElement {
  const coverage = useKnown();
  const count = view.rogues.length;
  const unjudged = view.processes.filter(({ verdict }) => verdict === 'unknown').length;
  const gaps = [describeKnown(coverage), unjudged > 0 && `${plural(unjudged, 'process')} not judged`].filter(
    Boolean,
  );
  const unseen = gaps.length > 0 ? `${gaps.join('; ')}.` : '';
  if (count > 0)
    return (
      <Callout tone="danger" icon={OctagonAlert}>
        You have {plural(count, 'program')} running outside the scheduler. Run such work as a job. {unseen}
      </Callout>
    );
  if (unseen)
    return <Callout>Nothing of yours is seen outside the scheduler, but not all is known. {unseen}</Callout>;
  return (
    <Callout tone="ok" icon={CircleCheck}>
      Nothing of yours runs outside the scheduler.
    </Callout>
  );
}

function Warnings({ warnings }: { warnings: OwnWarning[] }): ReactElement[] {
  const alike = groupBy(
    warnings,
    (warning) => `${placeOf(warning)}, with the deadline ${formatDateTime(warning.deadline)}`,
  );
  return [...alike].map(([where, group]) => (
    <Callout key={where} icon={Clock}>
      You have a warning for {plural(group.length, 'process')} on {where}:{' '}
      <code>{printable(group[0].args.slice(0, 80))}</code>
    </Callout>
  ));
}

function describeLimit(limit: OwnLimit): string {
  const { cpuPercent, memoryBytes, until, reason, state } = limit;
  const caps = [
    cpuPercent && `${formatPercent(cpuPercent)} CPU`,
    memoryBytes && `${formatBytes(memoryBytes)} of memory`,
  ];
  const what = caps.filter(Boolean).join(' and ') || 'a lower priority';
  const standing = state === 'active' ? '' : ` (${state})`;
  return `You are limited to ${what} on ${placeOf(limit)} until ${formatDateTime(until)}${standing}: ${printable(reason)}`;
}

function Now({ view }: { view: OwnView }): ReactElement {
  return (
    <>
      <Summary view={view} />
      <Warnings warnings={view.warnings} />
      {[...new Set(view.limits.map(describeLimit))].map((text) => (
        <Callout key={text} icon={Gauge}>
          {text}
        </Callout>
      ))}
      {view.rogues.map((rogue) => (
        <OwnRoguePanel key={rogue.id} rogue={rogue} />
      ))}
      <OwnProcesses view={view} />
    </>
  );
}

/** All that an owner sees of the console, and one screen among others for staff. */
export function OwnScreen(): ReactElement {
  const access = useSession().data?.access;
  const now = useQuery('own.get', {}, { intervalMs: INTERVAL_MS });
  const past = useQuery('own.past', {}, { intervalMs: 5 * INTERVAL_MS });
  const isOneOfSeveral = useViewedCluster() !== undefined;
  return (
    <Page
      title="Your processes"
      actions={
        access?.role === 'owner' && (
          <>
            {isOneOfSeveral && <Button onClick={() => showCluster(undefined)}>All clusters</Button>}
            <SignedIn access={access} />
          </>
        )
      }
    >
      <Loaded query={now}>{(view) => <Now view={view} />}</Loaded>
      {now.data && <Loaded query={past}>{(data) => <OwnPastTables past={data} />}</Loaded>}
    </Page>
  );
}
