import { isClaimed } from '../../../shared/access';
import type { AuditEntry } from '../../../shared/contract/reap';
import { formatDateTime } from '../../../shared/format';
import type { Column } from '../../ui/table/column';
import { OutcomeBadge } from '../reap/outcome-badge';

type Field = Exclude<keyof AuditEntry, 'at'>;

/** The log has one order, the newest first. */
function field(
  id: Field,
  header: string,
  width: number,
  more?: Partial<Column<AuditEntry>>,
): Column<AuditEntry> {
  return { id, header, width, sortable: false, value: (entry) => entry[id], ...more };
}

const EXPORTED: Field[] = ['verdict', 'reason', 'evidence', 'detail', 'processId', 'requestId'];

export const AUDIT_COLUMNS: Column<AuditEntry>[] = [
  {
    id: 'at',
    header: 'Time',
    width: 166,
    sortable: false,
    value: ({ at }) => new Date(at).toISOString(),
    cell: ({ at }) => <time className="figures">{formatDateTime(at)}</time>,
  },
  field('operator', 'Operator', 88, {
    grow: 1,
    cell: ({ operator }) =>
      isClaimed(operator) ? (
        <em className="truncate" title={`${operator}: claimed, not verified`}>
          {operator}
        </em>
      ) : (
        operator
      ),
  }),
  field('event', 'Event', 92),
  field('action', 'Action', 88),
  field('host', 'Node', 72, { grow: 0.6 }),
  field('pid', 'PID', 76, { numeric: true }),
  field('user', 'User', 96),
  field('args', 'Command or detail', 144, {
    grow: 5,
    mono: true,
    cell: ({ args, detail }) => args ?? detail,
  }),
  field('outcome', 'Outcome', 126, { cell: ({ outcome }) => outcome && <OutcomeBadge outcome={outcome} /> }),
  ...EXPORTED.map((id) => field(id, id, 0, { hidden: true })),
  field('cluster', 'Cluster', 76, { grow: 0.8 }),
  field('sequence', 'sequence', 0, { hidden: true }),
];
