import { Keyboard, Link2, Search, SunMoon } from 'lucide-react';
import { Fragment, type ReactElement } from 'react';
import type { FleetSummary } from '../../shared/contract/fleet';
import type { Session } from '../../shared/contract/session';
import { formatCount, plural } from '../../shared/format';
import { useQuery } from '../client/use-query';
import { goBack, goForward, linkToHere, useNavigation } from '../state/address-bar';
import { runCommand, useCommands } from '../state/commands';
import { navigate } from '../state/navigation';
import { toggleTheme } from '../state/theme';
import { showToast } from '../state/toasts';
import { Badge, Keys } from '../ui/badge';
import { IconButton } from '../ui/button';
import { ClusterSwitcher } from './cluster-switcher';
import { SCREENS } from './screens';

function copyLink(): void {
  navigator.clipboard.writeText(linkToHere()).then(
    () => showToast('ok', 'The link is copied. It holds no token.'),
    () => showToast('warning', `It could not be copied: ${linkToHere()}`),
  );
}

export function Sidebar({
  session,
  summary,
}: {
  session: Session;
  summary: FleetSummary | undefined;
}): ReactElement {
  const current = useNavigation(({ place }) => place.screen);
  const rogues = useQuery('rogues.inbox', { limit: 0 }, { intervalMs: 2000 }).data?.treeCount ?? 0;
  const screens = SCREENS.filter(({ isFor }) => isFor?.(session) ?? true);
  useCommands('Go to', [
    ...screens.map(({ id, title, key }) => ({
      id: `go.${id}`,
      title,
      keys: [`g ${key}`],
      run: () => navigate(id),
    })),
    { id: 'back', title: 'Back', keys: ['Escape'], run: goBack },
    { id: 'forward', title: 'Forward', run: goForward },
    { id: 'link.copy', title: 'Copy link', keys: ['y'], run: copyLink },
  ]);
  return (
    <nav className="sidebar" aria-label="Screens">
      <ClusterSwitcher session={session} />
      <button type="button" className="sidebar-find row" onClick={() => runCommand('palette')}>
        <Search />
        <span className="grow">Go to…</span>
        <Keys keys="Mod+k" />
      </button>
      {screens.map(({ id, title, section, icon: Icon }, index) => (
        <Fragment key={id}>
          {section !== screens[index - 1]?.section && <span className="sidebar-section">{section}</span>}
          <button
            type="button"
            className="sidebar-item row"
            title={title}
            aria-current={id === current ? 'page' : undefined}
            onClick={() => navigate(id)}
          >
            <Icon />
            <span className="grow">{title}</span>
            {id === 'rogues' && rogues > 0 && (
              <Badge tone="danger" title={plural(rogues, 'rogue tree')}>
                {formatCount(rogues)}
              </Badge>
            )}
            {id === 'nodes' && summary && <Badge quiet>{formatCount(summary.nodeCount)}</Badge>}
          </button>
        </Fragment>
      ))}
      <div className="sidebar-tools row">
        <IconButton icon={SunMoon} label="Switch between light and dark" onClick={toggleTheme} />
        <IconButton icon={Link2} label="Copy link" onClick={copyLink} />
        <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={() => runCommand('help')} />
      </div>
    </nav>
  );
}
