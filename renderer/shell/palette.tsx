import { Command } from 'cmdk';
import { type ReactElement, useState } from 'react';
import { flushSync } from 'react-dom';
import { parsePath } from 'react-router';
import { placeOf } from '../../shared/in-cluster';
import { useQuery } from '../client/use-query';
import { useSession } from '../client/use-session';
import { goTo } from '../state/address-bar';
import type { Command as Entry } from '../state/commands';
import { closeDialog } from '../state/dialog';
import { navigateFrom, navigateWith } from '../state/navigation';
import { placeAt } from '../state/place';
import { Keys } from '../ui/badge';
import { Modal } from '../ui/dialog';
import { commandGroups } from './command-groups';
import './palette.css';

const MOST_NODES = 8;

function choose({ run }: Entry): void {
  // The palette must have given the focus back before the command moves it.
  flushSync(closeDialog);
  run();
}

export function Palette(): ReactElement {
  const [commands] = useState(() => commandGroups(({ keyOnly }) => !keyOnly));
  const [text, setText] = useState('');
  const open = Boolean(useSession().data?.cluster);
  const nodes = useQuery('fleet.nodes', {}, { intervalMs: false, enabled: open }).data ?? [];

  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (title: string): boolean => words.every((word) => title.toLowerCase().includes(word));
  const groups = commands.map(([group, entries]): [string, Entry[]] => [
    group,
    entries.filter(({ title }) => matches(`${group} ${title}`)),
  ]);
  const address = /^\S*#(\/\S*)$/.exec(text.trim())?.[1];
  if (address) {
    groups.push([
      'Link',
      [{ id: 'link', title: 'Open this link', run: () => goTo(placeAt(parsePath(address))) }],
    ]);
  } else if (open && words.length > 0) {
    const found = nodes.filter(({ name }) => matches(name)).slice(0, MOST_NODES);
    groups.push(
      [
        'Nodes',
        found.map(({ cluster, name }) => {
          const title = placeOf({ cluster, host: name });
          return { id: `node.${title}`, title, run: () => navigateFrom({ cluster }, 'nodes', name) };
        }),
      ],
      [
        'Processes',
        [{ id: 'search', title: `Search for “${text}”`, run: () => navigateWith('search', { q: text }) }],
      ],
    );
  }

  return (
    <Modal label="Command palette" className="dialog palette" onClose={closeDialog}>
      <Command label="Command" shouldFilter={false} loop>
        <Command.Input
          value={text}
          onValueChange={setText}
          placeholder="Type a command, a node, a search or a link…"
        />
        <Command.List>
          {groups
            .filter(([, entries]) => entries.length > 0)
            .map(([group, entries]) => (
              <Command.Group key={group} heading={group}>
                {entries.map((entry) => (
                  <Command.Item
                    key={entry.id}
                    value={entry.id}
                    className="row"
                    onSelect={() => choose(entry)}
                  >
                    <span className="grow truncate">{entry.title}</span>
                    {entry.keys?.[0] !== undefined && <Keys keys={entry.keys[0]} />}
                  </Command.Item>
                ))}
              </Command.Group>
            ))}
        </Command.List>
      </Command>
    </Modal>
  );
}
