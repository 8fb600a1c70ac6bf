import { OctagonPause } from 'lucide-react';
import type { ReactElement } from 'react';
import type { EnforcementMode, EnforcementStatus } from '../../../shared/contract/enforcement';
import { formatDateTime, printable } from '../../../shared/format';
import { useQuery } from '../../client/use-query';
import { useRefusal } from '../../client/use-role';
import { useSession } from '../../client/use-session';
import { openDialog } from '../../state/dialog';
import { navigate } from '../../state/navigation';
import { ActionButton } from '../../ui/action-button';
import { Button } from '../../ui/button';
import { Segmented } from '../../ui/fields';
import { Page, Panel } from '../../ui/panel';
import { Stat, StatRow } from '../../ui/stat';
import { Callout, Loaded } from '../../ui/states';
import { PolicyEditDialog } from '../policy/policy-edit-dialog';
import { EnforcementTables } from './enforcement-tables';
import { RulesAtWork } from './rules-at-work';

const MODES: Record<EnforcementMode, { value: string; hint: string }> = {
  off: { value: 'Off', hint: 'Nothing is reaped unless someone asks' },
  shadow: { value: 'Shadow', hint: 'The audit log records what would be done' },
  enforce: { value: 'Enforcing', hint: 'The policy’s rules act on nodes' },
};

const NOT_ENFORCED = {
  value: 'Not enforced',
  hint: 'The policy asks for it, but no engine acts',
  tone: 'warning',
} as const;
const ACTIONS = {
  notify: 'notifies',
  warn: 'warns the owner, then reaps',
  reap: 'reaps',
  limit: 'limits the owner',
};
const MODE_CHOICES = [
  { value: 'off', label: 'Off' },
  { value: 'shadow', label: 'Shadow' },
  { value: 'enforce', label: 'Enforce' },
] as const;

function switchTo(mode: EnforcementMode): void {
  openDialog(<PolicyEditDialog title={`Switch to ${mode}`} edit={{ kind: 'mode', mode }} />);
}

function Summary({
  status: { mode, enforcer, service, waitingFor, breaker, wouldHalt, rules },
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
        <Stat
          label="Automatic reaping"
          {...(mode !== 'off' && !enforcer && !service?.hosts ? NOT_ENFORCED : MODES[mode])}
        />
        <Stat
          label="Circuit breaker"
          value={breaker ? 'Tripped' : wouldHalt ? 'Would trip' : 'Not tripped'}
          tone={breaker ? 'danger' : wouldHalt ? 'warning' : undefined}
          hint={wouldHalt ?? 'Halts when too much turns rogue at once'}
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
      <Panel
        title="Rules"
        hint={service?.policyFile ?? policyFile}
        actions={
          <Button small onClick={() => navigate('policy')}>
            Edit the rules
          </Button>
        }
      >
        {rules.length > 0 ? (
          <ol className="rule-list">
            {rules.map(({ name, action }, index) => (
              <li key={index}>
                <strong>{printable(name)}</strong> {ACTIONS[action]}
              </li>
            ))}
          </ol>
        ) : (
          <p className="muted">There are none. They start in shadow mode.</p>
        )}
      </Panel>
    </>
  );
}

export function EnforcementScreen(): ReactElement {
  const query = useQuery('enforcement.status', {});
  const readOnly = useRefusal('policy.apply') !== null;
  const ownFile = useSession().data?.cluster?.policyFile;
  // The status may be that of a service with another policy, which no edit from here reaches.
  const isOwn = (query.data?.service?.policyFile ?? ownFile) === ownFile;
  const mode = isOwn ? query.data?.mode : undefined;
  return (
    <Page
      title="Enforcement"
      subtitle="What happens without a click"
      actions={
        mode &&
        !readOnly && (
          <Segmented
            label="Mode"
            value={mode}
            options={MODE_CHOICES}
            onChange={(next) => next === mode || switchTo(next)}
          />
        )
      }
    >
      <Loaded query={query}>
        {(status) => (
          <>
            <Summary status={status} />
            {isOwn && status.rules.length > 0 && <RulesAtWork />}
            <EnforcementTables status={status} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
