import { BellOff, Gauge, ShieldCheck } from 'lucide-react';
import type { ReactElement } from 'react';
import {
  formatBytes,
  formatCount,
  formatDecimal,
  formatDuration,
  plural,
  printable,
} from '../../../shared/format';
import { describeHeldBack } from '../../../shared/held-back';
import { placeOf } from '../../../shared/in-cluster';
import { useRefusal } from '../../client/use-role';
import { useCommands } from '../../state/commands';
import { openDialog } from '../../state/dialog';
import { navigateFrom, select } from '../../state/navigation';
import { RouteButton } from '../../ui/action-button';
import { VerdictBadge } from '../../ui/badge';
import { Button, Link } from '../../ui/button';
import { CommandLine, DetailPane } from '../../ui/detail-pane';
import { Facts } from '../../ui/stat';
import { ProcessFlags } from '../../ui/table/process-columns';
import { openLimitDialog } from '../limits/limit-dialog';
import { openExemptDialog } from '../policy/exempt-dialog';
import { ActMenu, type ActMenuProps } from '../reap/act-menu';
import { explainObstacle } from '../reap/obstacle';
import { undoReapsOf } from '../reap/quick-reaps';
import { showOnNode } from './inbox-actions';
import { type InboxRow, isFold } from './inbox-rows';
import { SnoozeDialog } from './snooze-dialog';

interface RoguePaneProps extends ActMenuProps {
  row: InboxRow;
}

export function RoguePane({ row, obstacle, manners }: RoguePaneProps): ReactElement {
  const { group, tree, holdings } = row;
  const readOnly = obstacle === 'Read-only';
  function snooze(): void {
    undoReapsOf(tree.ids);
    openDialog(<SnoozeDialog row={row} />);
  }
  const exempt = (): void => void openExemptDialog(tree.lead.id);
  const limit = (): void =>
    openLimitDialog({ user: tree.root.user, hosts: [tree.host], cluster: tree.cluster });
  const mayExempt = useRefusal('policy.apply', row.cluster) === null;
  useCommands('Rogue', [{ id: 'rogue.exempt', title: 'Exempt…', keys: ['x'], run: exempt }], mayExempt);
  useCommands(
    'Rogue',
    [
      { id: 'rogue.snooze', title: 'Snooze…', keys: ['s'], run: snooze },
      { id: 'rogue.limit', title: 'Limit its owner here…', run: limit },
    ],
    !readOnly,
  );
  return (
    <DetailPane
      onClose={() => select(null)}
      heading={
        <>
          <VerdictBadge verdict="rogue" />
          <span className="truncate">{printable(group.command)}</span>
          <ProcessFlags process={tree.lead} />
        </>
      }
      actions={
        <>
          <Button icon={BellOff} disabled={readOnly} onClick={snooze}>
            Snooze…
          </Button>
          <RouteButton route="policy.apply" cluster={row.cluster} icon={ShieldCheck} onClick={exempt}>
            Exempt…
          </RouteButton>
          <Button icon={Gauge} disabled={readOnly} onClick={limit}>
            Limit…
          </Button>
          <ActMenu manners={manners} obstacle={obstacle} />
        </>
      }
    >
      <div className="stack tight">
        <p>{printable(tree.root.explanation)}</p>
        <CommandLine args={tree.lead.args} />
        {isFold(row) && (
          <p className="muted">
            This is the largest of {plural(group.treeCount, 'tree')} on {plural(group.hostCount, 'node')}.
          </p>
        )}
        {tree.heldBack && (
          <p>
            <strong>{printable(describeHeldBack(tree.heldBack))}</strong>
          </p>
        )}
        {tree.suggestedLoginNode && (
          <p className="muted">{tree.host} may be a login node. Open it to say which it is.</p>
        )}
        {obstacle && <p className="muted">{explainObstacle(obstacle, row.cluster)}</p>}
      </div>
      <Facts
        facts={{
          User: <Link onClick={() => navigateFrom(group, 'users', group.user)}>{group.user}</Link>,
          Node: <Link onClick={() => showOnNode(row)}>{placeOf(tree)}</Link>,
          PID: tree.lead.pid,
          Reason: tree.root.reason,
          Job: tree.root.job,
          Origin: tree.origin && printable(tree.origin.label),
        }}
      />
      <Facts
        facts={{
          Processes: formatCount(row.processCount),
          Cores: formatDecimal(holdings.cpuPercent / 100),
          Memory: formatBytes(holdings.rssBytes),
          GPUs: holdings.gpus > 0 && holdings.gpus,
          'CPU time': formatDuration(holdings.cpuSeconds),
          Age: formatDuration(row.ageSeconds),
        }}
      />
    </DetailPane>
  );
}
