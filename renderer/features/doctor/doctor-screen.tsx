import { CircleCheck, CircleX, type LucideIcon, RotateCw, TriangleAlert } from 'lucide-react';
import { type ReactElement, useTransition } from 'react';
import {
  DOCTOR_CHECKS,
  type DoctorFinding,
  type DoctorReport,
  type DoctorStatus,
} from '../../../shared/contract/doctor';
import { formatCount, formatTime, printable } from '../../../shared/format';
import { call } from '../../client/bridge';
import { useQuery } from '../../client/use-query';
import { useCommands } from '../../state/commands';
import type { ScreenProps } from '../../state/navigation';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Page, Panel } from '../../ui/panel';
import { Stat, StatRow } from '../../ui/stat';
import { EmptyState, Failure, Loading } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import type { Tone } from '../../ui/tone';
import './doctor.css';

const LOOKS: Record<DoctorStatus, { tone: Tone; icon: LucideIcon; quiet?: true }> = {
  ok: { tone: 'ok', icon: CircleCheck, quiet: true },
  warning: { tone: 'warning', icon: TriangleAlert, quiet: true },
  failed: { tone: 'warning', icon: CircleX },
};

const badgeOf = ({ status }: DoctorFinding): ReactElement => <Badge {...LOOKS[status]}>{status}</Badge>;
const findingId = ({ check, hosts, message }: DoctorFinding): string => [check, hosts, message].join('\n');

const COLUMNS: Column<DoctorFinding>[] = [
  { id: 'status', header: 'Result', width: 104, value: ({ status }) => status, cell: badgeOf },
  { id: 'check', header: 'Check', width: 140, value: ({ check }) => DOCTOR_CHECKS[check] },
  { id: 'nodeCount', header: 'Count', width: 72, numeric: true, value: ({ nodeCount }) => nodeCount },
  { id: 'hosts', header: 'Nodes', width: 140, grow: 1, value: ({ hosts }) => hosts },
  { id: 'message', header: 'Finding', width: 260, grow: 3, value: ({ message }) => message },
  { id: 'fix', header: 'Fix', width: 0, hidden: true, value: ({ fix }) => fix },
];

function Report({ report: { counts, findings } }: { report: DoctorReport }): ReactElement {
  const problems = findings.filter(({ status }) => status !== 'ok');
  return (
    <>
      <StatRow>
        <Stat label="In order" value={formatCount(counts.ok)} hint="Watched, judged and reapable" />
        <Stat
          label="With warnings"
          value={formatCount(counts.warning)}
          tone={counts.warning > 0 ? 'warning' : undefined}
          hint="Watched, but something is missing"
        />
        <Stat
          label="Failing"
          value={formatCount(counts.failed)}
          tone={counts.failed > 0 ? 'warning' : undefined}
          hint="Cannot be watched or judged"
        />
      </StatRow>
      {problems.length > 0 && (
        <Panel title="What to fix" flush>
          <ul className="problems">
            {problems.map((finding) => (
              <li key={findingId(finding)}>
                <span>{badgeOf(finding)}</span>
                <div className="stack tight">
                  <p>
                    <strong>{finding.hosts}:</strong> {printable(finding.message)}
                  </p>
                  {finding.fix !== null && <p className="muted">{finding.fix}</p>}
                </div>
              </li>
            ))}
          </ul>
        </Panel>
      )}
      <DataTable
        label="Checks"
        toolbar={<h2>Every check</h2>}
        rows={findings}
        columns={COLUMNS}
        rowId={findingId}
        primary
        maxRows={30}
        empty={
          <EmptyState title="No node was examined">Add nodes to the inventory, and check again.</EmptyState>
        }
      />
    </>
  );
}

/** The subject names the nodes to examine, with spaces between them. */
export function DoctorScreen({ subject }: ScreenProps): ReactElement {
  const report = useQuery('doctor.run', { hosts: subject?.split(' ') }, { intervalMs: false });
  const [checking, startChecking] = useTransition();
  function checkAgain(): void {
    startChecking(async () => {
      // After a fix, offline nodes should not sit out their back-off.
      await call('fleet.reconnect', {});
      await report.askAgain();
    });
  }
  useCommands('Doctor', [{ id: 'doctor.run', title: 'Check again', keys: ['r'], run: checkAgain }]);
  const busy = checking || (report.data === undefined && report.error === null);
  return (
    <Page
      title="Doctor"
      subtitle={
        <span className="truncate">
          {subject ?? 'Every node'}
          {report.data && `, checked at ${formatTime(report.data.checkedAt, { seconds: true })}`}
        </span>
      }
      actions={
        <Button icon={RotateCw} disabled={busy} onClick={checkAgain}>
          Check again
        </Button>
      }
    >
      <Failure message={report.error} />
      {busy ? (
        <Loading>Examining the nodes, once each has connected or failed…</Loading>
      ) : (
        report.data && <Report report={report.data} />
      )}
    </Page>
  );
}
