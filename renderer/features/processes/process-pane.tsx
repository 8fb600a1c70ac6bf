import { ShieldCheck } from 'lucide-react';
import type { ReactElement } from 'react';
import { describeStarter } from '../../../shared/container';
import type { ProcessDetail } from '../../../shared/contract/processes';
import { listFigures, PROCESS_FIGURES, UNIT_FORMATS } from '../../../shared/figures';
import { formatBytes, formatCount, formatDuration, formatPercent, printable } from '../../../shared/format';
import type { ProcessView } from '../../../shared/process';
import { useQuery } from '../../client/use-query';
import { useRefusal } from '../../client/use-role';
import { useCommands } from '../../state/commands';
import { navigateFrom, select } from '../../state/navigation';
import { Badge, VerdictBadge } from '../../ui/badge';
import { Button, Link } from '../../ui/button';
import { CommandLine, DetailPane } from '../../ui/detail-pane';
import { Facts } from '../../ui/stat';
import { ProcessFlags } from '../../ui/table/process-columns';
import { openExemptDialog } from '../policy/exempt-dialog';
import { ActMenu, type ActMenuProps } from '../reap/act-menu';
import { explainObstacle } from '../reap/obstacle';

const STATES: Record<string, string> = {
  R: 'running',
  S: 'sleeping',
  D: 'in uninterruptible sleep',
  T: 'stopped',
  t: 'stopped by a debugger',
  Z: 'zombie',
  I: 'idle',
};

const IN_SENTENCES = ['cpuPercent', 'cpuSeconds', 'rssBytes', 'virtualBytes', 'threads'];
const FURTHER_FIGURES = listFigures(PROCESS_FIGURES).filter(({ name }) => !IN_SENTENCES.includes(name));

function Figures({ process, detail }: { process: ProcessView; detail: ProcessDetail | null }): ReactElement {
  const subtree = detail?.subtree;
  return (
    <Facts
      facts={{
        CPU: `${formatPercent(process.cpuPercent)}, ${formatDuration(process.cpuSeconds)} in all`,
        Memory: `${formatBytes(process.rssBytes)} of ${formatBytes(process.virtualBytes)} virtual`,
        ...Object.fromEntries(
          FURTHER_FIGURES.map(({ name, label, unit }) => [label, UNIT_FORMATS[unit](process[name] ?? null)]),
        ),
        Threads: `${formatCount(process.threads)}, nice ${process.nice}`,

        Subtree:
          subtree &&
          subtree.processCount > 1 &&
          `×${formatCount(subtree.processCount)}, ${formatPercent(subtree.cpuPercent)}, ${formatBytes(subtree.rssBytes)}`,
      }}
    />
  );
}

interface ProcessPaneProps extends ActMenuProps {
  /** As its row has it, which is shown until the details arrive and after it has ended. */
  listed: ProcessView;
}

export function ProcessPane({ listed, obstacle, manners }: ProcessPaneProps): ReactElement {
  const query = useQuery('processes.detail', { id: listed.id });
  const detail = (!query.superseded && query.data) || null;
  const process = detail?.process ?? listed;
  const { user, job, verdict } = process;
  const mayEdit = useRefusal('policy.apply', process.cluster) === null;
  const mayExempt = mayEdit && (verdict === 'rogue' || verdict === 'unknown');
  const exempt = (): void => void openExemptDialog(process.id);
  useCommands('Reap', [{ id: 'process.exempt', title: 'Exempt…', keys: ['x'], run: exempt }], mayExempt);
  const ancestry = detail?.ancestors
    .toReversed()
    .map(({ name, pid }) => `${name} (${pid})`)
    .join(' › ');
  return (
    <DetailPane
      onClose={() => select(null)}
      heading={
        <>
          <VerdictBadge verdict={verdict} />
          <span className="truncate">{printable(process.name)}</span>
          <span className="muted">{process.pid}</span>
          <ProcessFlags process={process} />
          {query.data === null && !query.superseded && <Badge>ended</Badge>}
        </>
      }
      actions={
        <>
          {mayExempt && (
            <Button icon={ShieldCheck} onClick={exempt}>
              Exempt…
            </Button>
          )}
          <ActMenu manners={manners} obstacle={obstacle} />
        </>
      }
    >
      <div className="stack tight">
        <p>{printable(process.explanation)}</p>
        <CommandLine args={process.args} />
        {ancestry && <p className="muted small">Under {printable(ancestry)}</p>}
        {detail?.cgroup && (
          <p className="muted small truncate" title={detail.cgroup}>
            In the cgroup {printable(detail.cgroup)}
          </p>
        )}
        {obstacle && <p className="muted">{explainObstacle(obstacle)}</p>}
      </div>
      <Facts
        facts={{
          User: <Link onClick={() => navigateFrom(listed, 'users', user)}>{user}</Link>,
          State: `${STATES[process.state] ?? process.state}, ${formatDuration(process.ageSeconds)} old`,
          Reason: process.reason,
          Job: job !== null && <Link onClick={() => navigateFrom(listed, 'jobs', job)}>{job}</Link>,
          Container: detail?.container && printable(detail.container.name),
          'Started by': detail?.container && describeStarter(detail.container),
          Origin: detail?.origin && detail.origin.kind !== 'container' && printable(detail.origin.label),
          'GPU memory': process.gpus.map(({ memoryBytes }) => formatBytes(memoryBytes)).join(', '),
        }}
      />
      <Figures process={process} detail={detail} />
    </DetailPane>
  );
}
