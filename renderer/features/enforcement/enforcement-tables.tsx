import type { ReactElement } from 'react';
import type {
  EnforcementStatus,
  MaintenanceEntry,
  PausedProcess,
  PendingWarning,
  Reprieve,
  Respawn,
} from '../../../shared/contract/enforcement';
import { formatDateTime } from '../../../shared/format';
import { ResumeButton } from '../reap/resume-button';
import { navigate } from '../../state/navigation';
import { ActionButton } from '../../ui/action-button';
import { VerdictBadge } from '../../ui/badge';
import { Link } from '../../ui/button';
import { EmptyState } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';

const HOST: Column<{ host: string }> = {
  id: 'host',
  header: 'Node',
  width: 120,
  value: ({ host }) => host,
  cell: ({ host }) => <Link onClick={() => navigate('nodes', host)}>{host}</Link>,
};
const USER: Column<{ user: string }> = { id: 'user', header: 'User', width: 120, value: ({ user }) => user };
const COMMAND: Column<{ args: string }> = {
  id: 'args',
  header: 'Command',
  width: 180,
  grow: 2,
  mono: true,
  value: ({ args }) => args,
};

const PID: Column<{ pid: number }> = {
  id: 'pid',
  header: 'PID',
  width: 76,
  numeric: true,
  value: ({ pid }) => pid,
};

const WARNINGS: Column<PendingWarning>[] = [
  HOST,
  USER,
  PID,
  COMMAND,
  { id: 'operator', header: 'Warned by', width: 140, value: ({ operator }) => operator },
  { id: 'deadline', header: 'Goes at', width: 160, value: ({ deadline }) => formatDateTime(deadline) },
  {
    id: 'cancel',
    header: 'Cancel',
    width: 220,
    numeric: true,
    cell: ({ requestId, processId }, gone) =>
      !gone && (
        <span className="row">
          <ActionButton route="enforcement.cancelWarning" input={{ ids: [processId] }}>
            Spare this
          </ActionButton>
          <ActionButton route="enforcement.cancelWarning" input={{ requestId }}>
            Cancel request
          </ActionButton>
        </span>
      ),
  },
];

const REPRIEVES: Column<Reprieve>[] = [
  HOST,
  USER,
  PID,
  COMMAND,
  { id: 'operator', header: 'Spared by', width: 140, value: ({ operator }) => operator },
  {
    id: 'until',
    header: 'Until',
    width: 160,
    value: ({ until }) => (until === null ? 'It ends' : formatDateTime(until)),
  },
  {
    id: 'end',
    header: 'End',
    width: 130,
    numeric: true,
    cell: ({ processId }, gone) =>
      !gone && (
        <ActionButton route="enforcement.endReprieve" input={{ ids: [processId] }}>
          Stop sparing
        </ActionButton>
      ),
  },
];

const PAUSED: Column<PausedProcess>[] = [
  HOST,
  USER,
  PID,
  COMMAND,
  {
    id: 'verdict',
    header: 'Verdict now',
    width: 110,
    value: ({ verdict }) => verdict,
    cell: ({ verdict }) => verdict && <VerdictBadge verdict={verdict} />,
  },
  { id: 'operator', header: 'Paused by', width: 120, value: ({ operator }) => operator },
  { id: 'at', header: 'Since', width: 160, value: ({ at }) => formatDateTime(at) },
  {
    id: 'resume',
    header: 'Resume',
    width: 100,
    numeric: true,
    cell: ({ processId }, gone) => !gone && <ResumeButton ids={[processId]} />,
  },
];

const RESPAWNS: Column<Respawn>[] = [
  HOST,
  USER,
  COMMAND,
  { id: 'times', header: 'Came back', width: 100, numeric: true, value: ({ times }) => times },
  { id: 'restartedBy', header: 'Restarted by', width: 200, grow: 2, value: ({ restartedBy }) => restartedBy },
];

const MAINTENANCE: Column<MaintenanceEntry>[] = [
  HOST,
  { id: 'reason', header: 'Reason', width: 200, grow: 1, value: ({ reason }) => reason },
  { id: 'operator', header: 'Set by', width: 160, value: ({ operator }) => operator ?? 'the policy file' },
  {
    id: 'end',
    header: 'End',
    width: 146,
    numeric: true,
    cell: ({ host, operator }, gone) =>
      !gone &&
      operator !== null && (
        <ActionButton route="enforcement.endMaintenance" input={{ hosts: [host] }}>
          End maintenance
        </ActionButton>
      ),
  },
];

export function EnforcementTables({
  status: { warnings, reprieves, paused, respawns, maintenance },
}: {
  status: EnforcementStatus;
}): ReactElement {
  return (
    <>
      <DataTable
        label="Warnings"
        toolbar={<h2>Warned, and waiting for the deadline</h2>}
        rows={warnings}
        columns={WARNINGS}
        rowId={({ requestId, processId }) => `${requestId} ${processId}`}
        primary
        maxRows={8}
        empty={
          <EmptyState title="No warning is pending">
            To give a rogue’s owner notice, select it and press w.
          </EmptyState>
        }
      />
      {reprieves.length > 0 && (
        <DataTable
          label="Spared"
          toolbar={<h2>Spared, as their warnings were cancelled</h2>}
          rows={reprieves}
          columns={REPRIEVES}
          rowId={({ processId }) => processId}
          maxRows={8}
          footer="No rule touches these or their trees."
          empty={<EmptyState title="None">Cancelling a warning lists its process here.</EmptyState>}
        />
      )}
      {paused.length > 0 && (
        <DataTable
          label="Paused"
          toolbar={<h2>Paused</h2>}
          rows={paused}
          columns={PAUSED}
          rowId={({ processId }) => processId}
          maxRows={8}
          empty={<EmptyState title="None">A paused process is listed here until it is resumed.</EmptyState>}
        />
      )}
      <DataTable
        label="Maintenance"
        toolbar={<h2>Nodes in maintenance</h2>}
        rows={maintenance}
        columns={MAINTENANCE}
        rowId={({ host }) => host}
        maxRows={8}
        empty={
          <EmptyState title="No node is in maintenance">
            To keep automatic action off a node, open it and choose Node actions.
          </EmptyState>
        }
      />
      {respawns.length > 0 && (
        <DataTable
          label="Respawns"
          toolbar={<h2>Rogues that come back</h2>}
          rows={respawns}
          columns={RESPAWNS}
          rowId={({ host, user, args }) => [host, user, args].join('\n')}
          maxRows={8}
          footer="These are reported, not fought. Remove what restarts them."
          empty={
            <EmptyState title="None">A rogue that returns after being reaped is listed here.</EmptyState>
          }
        />
      )}
    </>
  );
}
