import { Ban } from 'lucide-react';
import { type ReactElement, type ReactNode, useState } from 'react';
import type { NodeActionResult } from '../../../shared/contract/reap';
import type { Reply } from '../../../shared/contract/route';
import { plural, printable } from '../../../shared/format';
import { groupBy } from '../../../shared/group-by';
import { foldHostList } from '../../../shared/hosts/hostlist';
import type { NodeSummary } from '../../../shared/node';
import { failureOf, send } from '../../client/send';
import { useQuery } from '../../client/use-query';
import { showToast } from '../../state/toasts';
import { CommandLine } from '../../ui/detail-pane';
import { Checkbox, TextField } from '../../ui/fields';
import { FormDialog } from '../../ui/form-dialog';
import { Callout } from '../../ui/states';

/** Null, and a word of success, only if the scheduler took every node. Else each node's result. */
function failuresOf(reply: Reply<NodeActionResult[]>, done: string): string | null {
  if (!reply.ok) return reply.message;
  const byResult = [...groupBy(reply.value, ({ error }) => error)].map(
    ([error, results]) => `${foldHostList(results.map(({ host }) => host))}: ${error ?? done}`,
  );
  if (reply.value.some(({ error }) => error !== null)) return byResult.join('\n');
  showToast('ok', byResult.join());
  return null;
}

/** Those of the nodes that are drained already, with the scheduler's reasons. Undefined until that is known. */
function useDrained(hosts: readonly string[]): NodeSummary[] | undefined {
  const { data } = useQuery('fleet.nodes', {});
  return data?.filter(({ name, drainReason }) => hosts.includes(name) && typeof drainReason === 'string');
}

function DrainReasons({ nodes }: { nodes: readonly NodeSummary[] }): ReactElement[] {
  return [...groupBy(nodes, ({ drainReason }) => drainReason)].map(([reason, alike]) => (
    <Callout key={reason} tone="neutral" icon={Ban}>
      <strong>{foldHostList(alike.map(({ name }) => name))} is drained:</strong>{' '}
      {printable(reason || 'no reason was given')}
    </Callout>
  ));
}

interface ReasonDialogProps {
  title: string;
  verb: string;
  effect: string;
  hosts: string[];
  suggestedReason?: string;
  submit: (reason: string) => Promise<string | null>;
  children?: ReactNode;
}

function ReasonDialog({
  title,
  verb,
  effect,
  hosts,
  suggestedReason = '',
  submit,
  children,
}: ReasonDialogProps): ReactElement {
  const [reason, setReason] = useState(suggestedReason);
  return (
    <FormDialog
      title={title}
      submitLabel={`${verb} ${plural(hosts.length, 'node')}`}
      ready={reason.trim() !== '' && hosts.length > 0}
      submit={() => submit(reason.trim())}
    >
      <p>{effect}</p>
      {hosts.length > 0 && <CommandLine args={hosts.join(' ')} />}
      {children}
      <TextField label="Reason" maxLength={1000} data-autofocus value={reason} onChange={setReason} />
    </FormDialog>
  );
}

export function DrainDialog(props: { hosts: string[]; suggestedReason?: string }): ReactElement {
  const drained = useDrained(props.hosts);
  const [replaces, setReplaces] = useState(false);
  const hosts = drained
    ? props.hosts.filter((host) => replaces || !drained.some(({ name }) => name === host))
    : [];
  return (
    <ReasonDialog
      {...props}
      hosts={hosts}
      title="Drain"
      verb="Drain"
      effect="The scheduler starts no new job on these nodes. Running jobs carry on."
      submit={async (reason) => failuresOf(await send('nodes.drain', { hosts, reason }), 'drained')}
    >
      <DrainReasons nodes={drained ?? []} />
      {Boolean(drained?.length) && (
        <Checkbox checked={replaces} onChange={setReplaces}>
          Replace the earlier reason
        </Checkbox>
      )}
    </ReasonDialog>
  );
}

/** `drained` are the nodes as they were when it was opened. */
export function ResumeDialog({ drained }: { drained: readonly NodeSummary[] }): ReactElement {
  const hosts = drained.map(({ name }) => name);
  return (
    <FormDialog
      title="Resume scheduling"
      submitLabel={`Resume ${plural(hosts.length, 'node')}`}
      ready
      submit={async () => failuresOf(await send('nodes.resume', { hosts }), 'resumed')}
    >
      <p>The scheduler may start jobs on these nodes again.</p>
      <DrainReasons nodes={drained} />
    </FormDialog>
  );
}

export function MaintenanceDialog({ hosts }: { hosts: string[] }): ReactElement {
  return (
    <ReasonDialog
      hosts={hosts}
      title="Start maintenance"
      verb="Set aside"
      effect="These nodes get no automatic action until you end it under Enforcement. They are still watched, and you can still reap by hand."
      submit={(reason) => send('enforcement.startMaintenance', { hosts, reason }).then(failureOf)}
    />
  );
}
