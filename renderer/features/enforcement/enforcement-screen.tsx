import { OctagonPause } from 'lucide-react';
import type { ReactElement } from 'react';
import type { EnforcementMode, EnforcementStatus } from '../../../shared/contract/enforcement';
import { formatDateTime } from '../../../shared/format';
import { useQuery } from '../../client/use-query';
import { useSession } from '../../client/use-session';
import { ActionButton } from '../../ui/action-button';
import { Page, Panel } from '../../ui/panel';
import { Facts, Stat, StatRow } from '../../ui/stat';
import { Callout, Loaded } from '../../ui/states';
import { EnforcementTables } from './enforcement-tables';

const MODES: Record<EnforcementMode, { value: string; hint: string }> = {
  off: { value: 'Off', hint: 'Nothing is reaped unless someone asks' },
  shadow: { value: 'Shadow', hint: 'The audit log records what would be done' },
  enforce: { value: 'Enforcing', hint: 'The policy’s rules act on nodes' },
};

const ACTIONS = { notify: 'Notifies', warn: 'Warns the owner, then reaps', reap: 'Reaps' };

function Summary({
  status: { mode, enforcer, service, waitingFor, breaker, rules },
}: {
  status: EnforcementStatus;
}): ReactElement {
  const policyFile = useSession().data?.cluster?.policyFile;
  return (
    <>
      {breaker && (
        <Callout
          tone="danger"
          icon={OctagonPause}
          action={
            <ActionButton route="enforcement.resetBreaker" input={{}}>
              Reset the breaker
            </ActionButton>
          }
        >
          <strong>Halted since {formatDateTime(breaker.at)}:</strong> {breaker.cause}
          {'\n'}Check that the scheduler’s answers are right before you reset it.
        </Callout>
      )}
      {waitingFor && <Callout>Automatic action has yet to begin: it is waiting for {waitingFor}.</Callout>}
      <StatRow>
        <Stat label="Automatic reaping" {...MODES[mode]} />
        <Stat
          label="Circuit breaker"
          value={breaker ? 'Tripped' : 'Not tripped'}
          tone={breaker ? 'danger' : undefined}
          hint="Halts when too much turns rogue at once"
        />
        <Stat
          label="Enforcer"
          value={enforcer ? 'This engine' : service?.hosts ? 'Another engine' : 'None'}
          hint={
            service?.hosts
              ? `The service ${service.cluster}, PID ${service.pid}`
              : 'One for each machine and data folder'
          }
        />
      </StatRow>
      <Panel title="Rules" hint={service?.policyFile ?? policyFile}>
        {rules.length > 0 ? (
          <Facts facts={Object.fromEntries(rules.map(({ name, action }) => [name, ACTIONS[action]]))} />
        ) : (
          <p className="muted">
            There are none. Add them to the policy file under <code>enforcement</code>; they start in shadow
            mode.
          </p>
        )}
      </Panel>
    </>
  );
}

export function EnforcementScreen(): ReactElement {
  return (
    <Page title="Enforcement" subtitle="What happens without a click">
      <Loaded query={useQuery('enforcement.status', {})}>
        {(status) => (
          <>
            <Summary status={status} />
            <EnforcementTables status={status} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
