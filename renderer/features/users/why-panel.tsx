import type { ReactElement } from 'react';
import { whyLines } from '../../../shared/notices';
import { useQuery } from '../../client/use-query';
import { useText } from '../../state/choices';
import { Select } from '../../ui/fields';
import { Panel } from '../../ui/panel';
import { CopyButton, PlainText } from '../../ui/plain-text';
import { Loaded } from '../../ui/states';

const LIMITS = [3, 20, 200].map((value) => ({ value, label: `Last ${value}` }));

/** "4711" is a PID, and "job 42" or "42_7" a job. */
function subjectIn(text: string): { pid?: number; job?: string } {
  const word = text.trim().replace(/^pid\s*/i, '');
  if (/^[1-9]\d{0,8}$/.test(word)) return { pid: Number(word) };
  return { job: word.replace(/^job\s*/i, '') || undefined };
}

/** What was done to one user's work, as `rackwarden why` prints it. */
export function WhyPanel({ user }: { user: string }): ReactElement {
  const [about, setAbout] = useText('why');
  const [last, setLast] = useText('last');
  const subject = subjectIn(about);
  const limit = LIMITS.find(({ value }) => String(value) === last)?.value ?? 3;
  const query = useQuery('why.user', { user, ...subject, limit }, { intervalMs: 10_000 });
  const text = query.data && !query.superseded ? whyLines(query.data, subject).join('\n') : null;
  return (
    <Panel
      title="Why was my process killed?"
      actions={
        <>
          <input
            className="input"
            aria-label="PID or job"
            placeholder="PID, or job 42"
            size={14}
            maxLength={200}
            value={about}
            onChange={(event) => setAbout(event.target.value)}
          />
          <Select label="Records" value={limit} options={LIMITS} onChange={(next) => setLast(String(next))} />
          {text !== null && <CopyButton text={text}>Copy for a ticket</CopyButton>}
        </>
      }
    >
      <Loaded query={query}>{() => <PlainText>{text ?? 'Looking…'}</PlainText>}</Loaded>
    </Panel>
  );
}
