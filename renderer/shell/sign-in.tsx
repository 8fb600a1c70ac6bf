import { KeyRound } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { refreshQueries } from '../client/query-client';
import { signIn, useSignIn } from '../client/token';
import { Button } from '../ui/button';
import { TextField } from '../ui/fields';
import { EmptyState, Failure } from '../ui/states';

/** The address stays as it is, so that a link leads to its place afterwards. */
export function SignIn(): ReactElement {
  const [text, setText] = useState('');
  const [failure, setFailure] = useState<string | null>(null);
  async function submit(): Promise<void> {
    signIn(text);
    await refreshQueries();
    setFailure(
      useSignIn.getState().isNeeded
        ? 'The service refuses that token. It has a new one at each launch.'
        : null,
    );
  }
  const form = (
    <form
      className="stack tight sign-in"
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      <TextField
        label="Address or token"
        type="password"
        autoComplete="off"
        value={text}
        onChange={setText}
        action={
          <Button type="submit" variant="primary" disabled={text.trim() === ''}>
            Sign in
          </Button>
        }
      />
      <Failure message={failure} />
    </form>
  );
  return (
    <main className="stack grow">
      <EmptyState icon={KeyRound} tone="accent" title="Sign in" action={form}>
        The token is missing or from an earlier launch. Paste the address that <code>rackwarden serve</code>{' '}
        printed, or open it in another tab.
      </EmptyState>
    </main>
  );
}
