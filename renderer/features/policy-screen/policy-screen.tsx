import type { ReactElement } from 'react';
import { useQuery } from '../../client/use-query';
import { Page } from '../../ui/panel';
import { Callout, Loaded } from '../../ui/states';
import { SnoozeTable } from '../inbox/snooze-table';
import { AllowanceTable } from './allowance-table';
import { RuleTable } from './rule-table';

export function PolicyScreen(): ReactElement {
  const entries = useQuery('policy.entries', {}, { intervalMs: 3000 });
  return (
    <Page title="Policy" subtitle={<span className="truncate">{entries.data?.file}</span>}>
      <Loaded query={entries}>
        {({ locked, allowances, rules }) =>
          locked === null ? (
            <>
              <AllowanceTable allowances={allowances} />
              <RuleTable rules={rules} />
            </>
          ) : (
            <Callout>
              <strong>The file cannot be edited from here.</strong> {locked}
            </Callout>
          )
        }
      </Loaded>
      <SnoozeTable maxRows={8} />
    </Page>
  );
}
