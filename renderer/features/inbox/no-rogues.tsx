import { CircleQuestionMark, SearchX, ShieldCheck } from 'lucide-react';
import type { ReactElement } from 'react';
import { describeCoverage, isAllClear } from '../../../shared/coverage';
import { useQuery } from '../../client/use-query';
import { navigate, navigateWith } from '../../state/navigation';
import { Button } from '../../ui/button';
import { EmptyState, Loaded } from '../../ui/states';

export function NoRogues({ filtered }: { filtered: boolean }): ReactElement {
  const query = useQuery('fleet.summary', {});
  if (filtered)
    return (
      <EmptyState icon={SearchX} title="No rogue matches the filter">
        Try fewer terms, or press Esc in the filter to clear it.
      </EmptyState>
    );
  return (
    <Loaded query={query}>
      {(summary) => {
        const coverage = describeCoverage(summary);
        if (summary.counts.rogue > 0)
          return (
            <EmptyState title="Nothing is waiting in the inbox">{coverage}. Look under Snoozed.</EmptyState>
          );
        if (isAllClear(summary))
          return (
            <EmptyState icon={ShieldCheck} tone="ok" title="All clear">
              {coverage}.
            </EmptyState>
          );
        const next =
          summary.undecided > 0 ? (
            <Button onClick={() => navigateWith('search', { q: 'verdict:unknown' })}>
              Show what is unknown
            </Button>
          ) : (
            <Button onClick={() => navigate('nodes')}>Show the nodes</Button>
          );
        return (
          <EmptyState
            icon={CircleQuestionMark}
            tone="warning"
            title="No rogue in sight, but not everything can be seen"
            action={next}
          >
            {coverage}.
          </EmptyState>
        );
      }}
    </Loaded>
  );
}
