import { type ReactElement, useEffect } from 'react';
import { call } from '../client/bridge';
import { useSignIn } from '../client/token';
import { useSession, useShowsAllClusters } from '../client/use-session';
import { FirstRunScreen } from '../features/first-run/first-run-screen';
import { OwnScreen } from '../features/own/own-screen';
import { PromptDialog } from '../features/prompts/prompt-dialog';
import { useAddressBar } from '../state/address-bar';
import { useCommands } from '../state/commands';
import { openDialog, useDialog } from '../state/dialog';
import { setTheme, toggleTheme, useTheme } from '../state/theme';
import { Loaded } from '../ui/states';
import { ErrorBoundary } from './error-boundary';
import { HelpDialog } from './help-dialog';
import { Palette } from './palette';
import { SignIn } from './sign-in';
import './shell.css';
import { Toasts } from './toasts';
import { Workspace } from './workspace';

export function App(): ReactElement {
  useAddressBar();
  const session = useSession();
  const needsToken = useSignIn(({ isNeeded }) => isNeeded);
  const { dialog } = useDialog();
  const { theme } = useTheme();
  useEffect(() => {
    document.documentElement.dataset.theme = theme;
    void call('desktop.setTheme', { theme });
  }, [theme]);

  const cluster = session.data?.cluster;
  const name = useShowsAllClusters() ? 'All clusters' : cluster?.name;
  const title = name ? `${name} – Rackwarden` : 'Rackwarden';
  useEffect(() => {
    document.title = title;
  }, [title]);

  useCommands('General', [
    {
      id: 'palette',
      title: 'Command palette',
      keys: ['Mod+k', ':'],
      keyOnly: true,
      run: () => openDialog(<Palette />),
    },
    { id: 'help', title: 'Keyboard shortcuts', keys: ['?'], run: () => openDialog(<HelpDialog />) },
    { id: 'theme.toggle', title: 'Switch between light and dark', keys: ['T'], run: toggleTheme },
    { id: 'theme.system', title: 'Follow the system’s theme', run: () => setTheme('system') },
  ]);

  if (needsToken && session.data === undefined) return <SignIn />;
  const prompt = session.data?.prompts[0];
  return (
    <ErrorBoundary>
      <Loaded query={{ ...session, stale: false, coverage: undefined }}>
        {(data) =>
          data.access?.role === 'owner' ? (
            <main className="own-console">
              <OwnScreen />
            </main>
          ) : data.cluster ? (
            <Workspace key={data.clusters ? 'all' : data.cluster.id} session={data} />
          ) : (
            <FirstRunScreen session={data} />
          )
        }
      </Loaded>
      {dialog}
      {prompt && <PromptDialog key={prompt.id} prompt={prompt} />}
      <Toasts />
    </ErrorBoundary>
  );
}
