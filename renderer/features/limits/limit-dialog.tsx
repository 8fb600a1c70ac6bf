import { Gauge } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import type { LimitPlan } from '../../../shared/contract/limits';
import { plural, printable } from '../../../shared/format';
import { groupBy } from '../../../shared/group-by';
import { foldHostList } from '../../../shared/hosts/hostlist';
import type { InCluster } from '../../../shared/in-cluster';
import { describePlan, LEAST_MEMORY_BYTES } from '../../../shared/limits';
import { send } from '../../client/send';
import { useQuery } from '../../client/use-query';
import { openDialog } from '../../state/dialog';
import { showToast } from '../../state/toasts';
import { Button } from '../../ui/button';
import { Select, TextField } from '../../ui/fields';
import { FormDialog } from '../../ui/form-dialog';
import { PERIODS } from '../../ui/periods';
import { Callout, Failure, Working } from '../../ui/states';
import { openReapDialog } from '../reap/reap-dialog';
import { useSettled } from './use-settled';

interface LimitDialogProps extends InCluster {
  /** Without one, the dialog offers those who work on the node. */
  user?: string;
  hosts?: string[];
}

const GIB = 2 ** 30;
const TIMES = [{ value: 600, label: '10 minutes' }, { value: 1800, label: '30 minutes' }, ...PERIODS];

/** Undefined for an empty field, and NaN for one that is not a number of at least `least`. */
function amountIn(text: string, unit: number, least: number): number | undefined {
  if (text.trim() === '') return undefined;
  const amount = Math.round(Number(text.replace(/%\s*$/, '')) * unit);
  return amount >= least ? amount : NaN;
}

function Plans({ plans, cluster }: { plans: readonly LimitPlan[] } & InCluster): ReactElement[] {
  return [...groupBy(plans, describePlan)].map(([text, alike]) => {
    const [{ user, obstacle, means }] = alike;
    const hosts = foldHostList(alike.map(({ host }) => host));
    const renice = (): void =>
      openReapDialog({ selection: { kind: 'rogues', user, hosts }, manner: 'renice' });
    return (
      <Callout
        key={text}
        {...(obstacle === null && { tone: 'neutral', icon: Gauge })}
        action={
          means === 'renice' &&
          cluster === undefined && (
            <Button small onClick={renice}>
              Renice…
            </Button>
          )
        }
      >
        <strong>{hosts}:</strong> {printable(text)}
      </Callout>
    );
  });
}

function LimitDialog({ user: given, hosts, cluster }: LimitDialogProps): ReactElement {
  const [fields, setFields] = useState({ user: '', cpu: '100', memory: '', reason: '', seconds: 3600 });
  const change = (changes: Partial<typeof fields>): void => setFields({ ...fields, ...changes });
  const present = useQuery(
    'processes.users',
    { host: hosts?.[0] ?? '', cluster },
    { enabled: given === undefined, intervalMs: false },
  );
  const users = (present.data ?? [])
    .filter(({ counts }) => counts.rogue + counts.unknown + counts.reserved + counts.exempt > 0)
    .sort((a, b) => b.holdings.cpuPercent - a.holdings.cpuPercent)
    .map(({ user }) => ({ value: user, label: printable(user) }));
  const user = given ?? (fields.user || (users[0]?.value ?? ''));
  const cpuPercent = amountIn(fields.cpu, 1, 1);
  const memoryBytes = amountIn(fields.memory, GIB, LEAST_MEMORY_BYTES);
  const isValid = (cpuPercent ?? memoryBytes) !== undefined && ![cpuPercent, memoryBytes].includes(NaN);
  const request = { user, hosts, cluster, cpuPercent, memoryBytes };
  // A plan asks each node, so it waits for the typing to end.
  const isSettled = useSettled(JSON.stringify(request));
  const plan = useQuery('limits.plan', request, {
    intervalMs: false,
    enabled: isValid && isSettled && user !== '',
  });
  const plans = isValid && !plan.superseded ? plan.data : undefined;
  const open = (plans ?? []).filter(({ obstacle }) => obstacle === null).map(({ host }) => host);

  async function submit(): Promise<string | null> {
    const reason = fields.reason.trim() || undefined;
    const reply = await send('limits.set', { ...request, hosts: open, seconds: fields.seconds, reason });
    if (!reply.ok) return reply.message;
    if (reply.value.some(({ outcome }) => outcome !== 'applied'))
      return reply.value.map(({ host, outcome, detail }) => `${host}: ${outcome}: ${detail}`).join('\n');
    showToast('ok', `${user} is limited on ${foldHostList(open)}. Lift it under Limits.`);
    return null;
  }

  return (
    <FormDialog
      title={
        given === undefined ? `Limit a user on ${foldHostList(hosts ?? [])}` : `Limit ${printable(user)}`
      }
      submitLabel={open.length > 0 ? `Limit on ${plural(open.length, 'node')}` : 'Limit'}
      ready={open.length > 0}
      submit={submit}
    >
      <p>All that the user runs there outside jobs is slowed down. Nothing is ended.</p>
      {users.length > 0 && (
        <Select label="User" value={user} options={users} onChange={(value) => change({ user: value })} />
      )}
      <div className="pair">
        <TextField
          label="CPU, in percent"
          hint="100 is one core"
          inputMode="decimal"
          data-autofocus
          value={fields.cpu}
          onChange={(cpu) => change({ cpu })}
        />
        <TextField
          label="Memory, in GiB"
          hint="Empty for no cap"
          inputMode="decimal"
          value={fields.memory}
          onChange={(memory) => change({ memory })}
        />
      </div>
      <div className="row">
        For
        <Select
          label="For"
          value={fields.seconds}
          options={TIMES}
          onChange={(seconds) => change({ seconds })}
        />
      </div>
      <TextField
        label="Reason, which the user reads"
        maxLength={1000}
        value={fields.reason}
        onChange={(reason) => change({ reason })}
      />
      {!isValid && <Failure message="Give a CPU cap of 1 or more, a memory cap of 0.04 or more, or both." />}
      {present.data && user === '' && <Callout tone="neutral">No user works there outside a job.</Callout>}
      {isValid && user !== '' && !plans && plan.error === null && <Working>Asking the nodes…</Working>}
      {plans && <Plans plans={plans} cluster={cluster} />}
      <Failure message={(plan.superseded ? null : plan.error) ?? present.error} />
    </FormDialog>
  );
}

export function openLimitDialog(props: LimitDialogProps): void {
  openDialog(<LimitDialog {...props} />);
}
