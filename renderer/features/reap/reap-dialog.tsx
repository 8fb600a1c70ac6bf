import { OctagonAlert } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { plural, printable } from '../../../shared/format';
import type { Input } from '../../client/routes';
import { failureOf } from '../../client/send';
import { useQuery } from '../../client/use-query';
import { useReadOnly } from '../../client/use-session';
import { closeDialog, openDialog, useDialog } from '../../state/dialog';
import { showToast } from '../../state/toasts';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Checkbox } from '../../ui/fields';
import type { MenuItem } from '../../ui/menu';
import { Callout, Failure, Loading, Working } from '../../ui/states';
import { useIsShown } from '../../ui/use-is-shown';
import { defaultSettings, type Manner, MANNERS, requestOf } from './manner';
import { MannerFields } from './manner-fields';
import { explainObstacle } from './obstacle';
import { tally } from './outcome-badge';
import { PlanTables } from './plan-tables';
import { ReportDialog } from './report-dialog';
import { runReap } from './run-reap';

interface ReapDialogProps {
  selection: Input<'reap.plan'>['selection'];
  manner?: Manner;
  /** Why a bulk reap would leave these. */
  caution?: string;
  /** Called once the request has been carried out. */
  onDone?: () => void;
}

function ReapDialog({ selection, manner = 'strict', caution, onDone }: ReapDialogProps): ReactElement {
  const [settings, setSettings] = useState(() => defaultSettings(manner));
  const [override, setOverride] = useState(false);
  const readOnly = useReadOnly();
  const [run, setRun] = useState<{ pending: boolean; error: string | null }>({ pending: false, error: null });
  const isShown = useIsShown();
  // The figures do not change who is affected, so typing one does not plan again.
  const plan = useQuery(
    'reap.plan',
    {
      selection: selection.kind === 'ids' ? { ...selection, override } : selection,
      action: requestOf(defaultSettings(settings.manner)).action,
    },
    { intervalMs: false },
  );
  const targets = plan.data?.targets ?? [];
  const overridden = targets.filter(({ verdict }) => verdict !== 'rogue').length;
  const warning =
    settings.manner === 'resume' ? undefined : (caution ?? targets.find((target) => target.caution)?.caution);
  const mayOverride =
    selection.kind === 'ids' &&
    !selection.bulk &&
    plan.data?.skipped.some(({ id, outcome }) => outcome === 'spared' && selection.ids.includes(id));

  async function submit(): Promise<void> {
    // By the ids on show, so that a rogue which appeared since is not taken unseen.
    const ids = targets.filter(({ descendant }) => !(override && descendant)).map(({ id }) => id);
    const bulk = selection.kind === 'rogues' || selection.bulk;
    setRun({ pending: true, error: null });
    const reply = await runReap({
      selection: { kind: 'ids', ids, override, bulk },
      ...requestOf(settings),
    });
    setRun({ pending: false, error: failureOf(reply) });
    if (!reply.ok) return isShown() ? undefined : showToast('warning', reply.message);
    onDone?.();
    // A late reply takes no other dialog's place.
    if (isShown() || !useDialog.getState().dialog) return openDialog(<ReportDialog report={reply.value} />);
    const counts = tally(reply.value.results).map(({ outcome, count }) => `${count} ${outcome}`);
    showToast('ok', `${MANNERS[settings.manner].title}: ${counts.join(', ')}`);
  }

  const { title, verb } = MANNERS[settings.manner];
  return (
    <Dialog
      title={title}
      wide
      onClose={closeDialog}
      onSubmit={() => void submit()}
      footer={
        <>
          {run.pending ? (
            <Working>It cannot be called back now.</Working>
          ) : (
            <span className="muted small grow">
              Each process is judged again just before it is signalled.
            </span>
          )}
          <Button data-autofocus onClick={closeDialog}>
            {run.pending ? 'Hide' : 'Cancel'}
          </Button>
          <Button
            type="submit"
            variant="danger"
            disabled={readOnly || run.pending || plan.superseded || targets.length === 0}
          >
            {`${verb} ${plural(targets.length, 'process')}`}
          </Button>
        </>
      }
    >
      <MannerFields settings={settings} onChange={setSettings} />
      {readOnly && <Callout>{explainObstacle('Read-only')}</Callout>}
      {warning !== undefined && <Callout>{printable(warning)}</Callout>}
      {plan.data ? (
        <PlanTables plan={plan.data} />
      ) : (
        plan.error === null && <Loading>Working out what would go…</Loading>
      )}
      {(override || mayOverride) && (
        <Checkbox checked={override} onChange={setOverride}>
          Override the verdict, and act on the chosen processes that are not rogue
        </Checkbox>
      )}
      {override && overridden > 0 && (
        <Callout tone="danger" icon={OctagonAlert}>
          Not rogue, and possibly legitimate work: {plural(overridden, 'process')}. The audit log records the
          override.
        </Callout>
      )}
      <Failure message={run.error ?? plan.error} />
    </Dialog>
  );
}

/** Lists exactly what a selection comes to, and acts on that list once the admin agrees. */
export function openReapDialog(props: ReapDialogProps): void {
  openDialog(<ReapDialog {...props} />);
}

const MANNER_KEYS: Partial<Record<Manner, string[]>> = {
  graceful: ['w'],
  kill: ['K'],
  pause: ['p'],
  renice: ['F8'],
};

/** One entry for each manner, for a menu and for the keyboard. */
export function mannerCommands(open: (manner: Manner) => void): (MenuItem & { id: string })[] {
  return (Object.keys(MANNERS) as Manner[]).map((manner) => ({
    id: `reap.${manner}`,
    title: `${MANNERS[manner].title}…`,
    keys: MANNER_KEYS[manner],
    danger: manner === 'kill',
    run: () => open(manner),
  }));
}
