import { type ReactElement, useState } from 'react';
import type { Offence, Standing } from '../../../shared/contract/limits';
import { formatDateTime, printable } from '../../../shared/format';
import { describeStanding } from '../../../shared/limits';
import { useQuery } from '../../client/use-query';
import { TimeChart } from '../../ui/charts/time-chart';
import { Select } from '../../ui/fields';
import { Panel } from '../../ui/panel';
import { LimitTable } from './limit-table';
import { UndoButton } from './undo-button';

const CHARTS = [
  { figure: 'cpuPercent', label: 'CPU', unit: 'percent' },
  { figure: 'memoryBytes', label: 'Memory', unit: 'bytes' },
] as const;

function OffenceCharts({ offence: { use, allowance, at } }: { offence: Offence }): ReactElement {
  const to = use.at(-1)?.at ?? at;
  const from = Math.min(use[0]?.at ?? to, to - 1000);
  return (
    <div className="pair">
      {CHARTS.map(({ figure, label, unit }) => {
        const allowed = allowance[figure];
        const used = {
          label,
          look: 'area' as const,
          points: use.map((point) => ({ at: point.at, value: point[figure] })),
        };
        const bound = {
          label: 'Allowed',
          look: 'limit' as const,
          points: [from, to].map((time) => ({ at: time, value: allowed })),
        };
        const lines = allowed === null ? [used] : [used, bound];
        return (
          <TimeChart
            key={figure}
            label={`${label} before the offence`}
            lines={lines}
            unit={unit}
            from={from}
            to={to}
            height={120}
          />
        );
      })}
    </div>
  );
}

function StandingPanel({ standing }: { standing: Standing }): ReactElement {
  const { user, step, steps, fadesAt, offences } = standing;
  const [chosenAt, setChosenAt] = useState<number | null>(null);
  const offence = offences.find(({ at }) => at === chosenAt) ?? offences[0];
  const next = steps[Math.min(step, steps.length - 1)];
  return (
    <Panel
      title={`Step ${describeStanding(standing)}`}
      hint={`One step back at ${formatDateTime(fadesAt)}${next ? `. Another offence: ${next}` : ''}`}
      actions={<UndoButton user={user} />}
    >
      {offence && (
        <div className="stack tight">
          <div className="row">
            <Select
              label="Offence"
              value={offence.at}
              options={offences.map(({ at, host, action }) => ({
                value: at,
                label: `${formatDateTime(at)} on ${host}: ${action}`,
              }))}
              onChange={setChosenAt}
            />
          </div>
          <p>{printable(offence.reason)}</p>
          <OffenceCharts offence={offence} />
        </div>
      )}
    </Panel>
  );
}

/** Nothing for a user with no limit and no offence. */
export function UserLimits({ user }: { user: string }): ReactElement {
  const { data, superseded } = useQuery('limits.list', { user }, { intervalMs: 2000 });
  const { limits = [], standings: [standing] = [] } = (superseded ? undefined : data) ?? {};
  return (
    <>
      {standing && <StandingPanel standing={standing} />}
      {limits.length > 0 && <LimitTable limits={limits} />}
    </>
  );
}
