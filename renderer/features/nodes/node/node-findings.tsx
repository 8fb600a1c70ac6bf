import { CircleCheck, CircleQuestionMark, Hourglass, OctagonAlert } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import type { Finding } from '../../../../shared/finding';
import { printable } from '../../../../shared/format';
import type { NodeSummary } from '../../../../shared/node';
import { describeNoFinding, describeUnmeasured, healthFigures } from '../../../../shared/node-health';
import { setChoices } from '../../../state/choices';
import { Link } from '../../../ui/button';

const LINES = 2;

function FindingLine({ finding: { text, culprits, sufferers } }: { finding: Finding }): ReactElement {
  const byRogue = culprits.some(({ rogue }) => rogue);
  const pids = (culprits.length > 0 ? culprits : sufferers).flatMap((party) => party.pids);
  return (
    <li data-tone={byRogue ? 'danger' : 'warning'}>
      {byRogue ? <OctagonAlert /> : <Hourglass />}
      <span className="truncate" title={printable(text)}>
        {printable(text)}
      </span>
      {pids.length > 0 && (
        <Link onClick={() => setChoices({ tab: undefined, q: `pid:${pids.join(',')}` })}>Show processes</Link>
      )}
    </li>
  );
}

/** Why the node is slow. Its height changes only on request, so that the rows below hold still. */
export function NodeFindings({ summary, stale }: { summary: NodeSummary; stale: boolean }): ReactElement {
  const { findings = [], usage } = summary;
  const [isOpen, setOpen] = useState(false);
  const isLive = summary.state === 'live' && !stale;
  const isClear = isLive && describeUnmeasured(summary) === null;
  return (
    <section aria-label="Findings" className={isLive ? 'node-findings' : 'node-findings stale'}>
      <ul className={isOpen ? 'open' : undefined}>
        {findings.slice(0, isOpen ? undefined : LINES).map((finding, index) => (
          <FindingLine key={index} finding={finding} />
        ))}
        {findings.length === 0 && (
          <li data-tone={isClear ? 'ok' : 'neutral'}>
            {isClear ? <CircleCheck /> : <CircleQuestionMark />}
            <span className="truncate">
              {isLive ? describeNoFinding(summary) : 'Whether anything slows this node now is not known.'}
            </span>
          </li>
        )}
      </ul>
      {(isOpen || findings.length > LINES) && (
        <Link onClick={() => setOpen(!isOpen)}>{isOpen ? 'Fewer' : `${findings.length - LINES} more`}</Link>
      )}
      <dl>
        {healthFigures(usage).map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
