import type { ReactElement } from 'react';
import { isClaimed } from '../../../shared/access';
import type { AuditEntry } from '../../../shared/contract/reap';
import { formatDateTime, printable } from '../../../shared/format';
import { select } from '../../state/navigation';
import { VerdictBadge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { CommandLine, DetailPane } from '../../ui/detail-pane';
import { Facts } from '../../ui/stat';
import { OutcomeBadge } from '../reap/outcome-badge';

export function AuditPane({
  entry,
  onShowRequest,
}: {
  entry: AuditEntry;
  onShowRequest: () => void;
}): ReactElement {
  const { sequence, event, action, outcome, evidence, detail, args, verdict } = entry;
  return (
    <DetailPane
      onClose={() => select(null)}
      heading={
        <>
          Entry {sequence}: {event}, {action}
          {outcome && <OutcomeBadge outcome={outcome} />}
        </>
      }
      actions={<Button onClick={onShowRequest}>Show the whole request</Button>}
    >
      <div className="stack tight">
        {detail !== null && (
          <p>
            <strong>{printable(detail)}</strong>
          </p>
        )}
        {evidence !== null && <p>{printable(evidence)}</p>}
        {args !== null && <CommandLine args={args} />}
      </div>
      <Facts
        facts={{
          Time: formatDateTime(entry.at),
          Cluster: entry.cluster,
          Operator: entry.operator,
          Name: isClaimed(entry.operator) && 'Claimed, not verified',
          Node: entry.host,
          User: entry.user,
          Verdict: verdict && <VerdictBadge verdict={verdict} />,
          Reason: entry.reason,
        }}
      />
      <Facts
        facts={{
          Process: entry.processId && <code>{entry.processId}</code>,
          Request: <code>{entry.requestId}</code>,
        }}
      />
    </DetailPane>
  );
}
