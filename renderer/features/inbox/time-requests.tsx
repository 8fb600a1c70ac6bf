import { Hourglass } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import type { Output } from '../../../shared/contract';
import { formatDateTime, plural, printable } from '../../../shared/format';
import { foldHostList } from '../../../shared/hosts/hostlist';
import { placeOf } from '../../../shared/in-cluster';
import { failureOf, send } from '../../client/send';
import { useQuery } from '../../client/use-query';
import { useRefusal } from '../../client/use-role';
import { useNavigation } from '../../state/address-bar';
import { navigate } from '../../state/navigation';
import { openDialog } from '../../state/dialog';
import { RouteButton } from '../../ui/action-button';
import { Button } from '../../ui/button';
import { Segmented, TextField } from '../../ui/fields';
import { FormDialog } from '../../ui/form-dialog';
import { describePeriod, PERIODS } from '../../ui/periods';
import { Callout } from '../../ui/states';

type Waiting = Output<'timeRequests.list'>[number];

const MAX_SHOWN = 3;

function useWaiting(): Waiting[] {
  return useQuery('timeRequests.list', {}, { intervalMs: 3000 }).data ?? [];
}

function Wish({ request }: { request: Waiting }): ReactElement {
  const { user, seconds, command, reason, deadline } = request;
  return (
    <>
      <strong>
        {printable(user)} asks for {describePeriod(seconds)}
      </strong>{' '}
      for <code>{printable(command)}</code> on {placeOf({ ...request, host: foldHostList(request.hosts) })}
      {deadline !== null && `, whose deadline is ${formatDateTime(deadline)}`}: “{printable(reason)}”
    </>
  );
}

function AnswerDialog({ request, grant }: { request: Waiting; grant: boolean }): ReactElement {
  const { id, cluster } = request;
  const [seconds, setSeconds] = useState(request.seconds);
  const [note, setNote] = useState('');
  return (
    <FormDialog
      title={grant ? 'Grant more time' : 'Decline more time'}
      submitLabel={grant ? `Snooze for ${describePeriod(seconds)}` : 'Decline'}
      ready
      submit={() => send('timeRequests.answer', { id, cluster, grant, seconds, note }).then(failureOf)}
    >
      <p>
        <Wish request={request} />
      </p>
      {grant && <Segmented label="For how long" value={seconds} options={PERIODS} onChange={setSeconds} />}
      <TextField
        label="Note"
        placeholder="Optional; the owner sees it"
        maxLength={400}
        data-autofocus
        value={note}
        onChange={setNote}
      />
    </FormDialog>
  );
}

/** A deadline does not wait for someone to open the inbox. */
export function TimeRequestBanner(): ReactElement | null {
  const { length } = useWaiting();
  const mayAnswer = useRefusal('timeRequests.answer') === null;
  const onItsScreen = useNavigation(({ place }) => place.screen === 'rogues');
  if (length === 0 || !mayAnswer || onItsScreen) return null;
  const review = (
    <Button small onClick={() => navigate('rogues')}>
      Review
    </Button>
  );
  return (
    <Callout tone="accent" icon={Hourglass} action={review}>
      {plural(length, 'request')} for more time {length === 1 ? 'waits' : 'wait'} for an answer.
    </Callout>
  );
}

/** Owners who wait for an answer, the nearest deadline first. */
export function TimeRequests(): ReactElement {
  const waiting = useWaiting();
  const due = ({ deadline }: Waiting): number => deadline ?? Number.MAX_SAFE_INTEGER;
  const shown = waiting.toSorted((a, b) => due(a) - due(b)).slice(0, MAX_SHOWN);
  const buttons = (request: Waiting): ReactElement[] =>
    [true, false].map((grant) => (
      <RouteButton
        key={String(grant)}
        small
        route="timeRequests.answer"
        cluster={request.cluster}
        onClick={() => openDialog(<AnswerDialog request={request} grant={grant} />)}
      >
        {grant ? 'Grant…' : 'Decline…'}
      </RouteButton>
    ));
  return (
    <>
      {shown.map((request) => (
        <Callout key={request.id} tone="accent" icon={Hourglass} action={buttons(request)}>
          <Wish request={request} />
        </Callout>
      ))}
      {waiting.length > MAX_SHOWN && (
        <p className="muted">{plural(waiting.length - MAX_SHOWN, 'more request')} will follow these.</p>
      )}
    </>
  );
}
