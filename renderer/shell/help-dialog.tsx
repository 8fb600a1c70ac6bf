import { type ReactElement, useState } from 'react';
import { closeDialog } from '../state/dialog';
import { Keys } from '../ui/badge';
import { Dialog } from '../ui/dialog';
import { commandGroups } from './command-groups';

export function HelpDialog(): ReactElement {
  const [groups] = useState(() => commandGroups(({ keys }) => keys !== undefined));
  return (
    <Dialog title="Keyboard shortcuts" wide onClose={closeDialog}>
      <div className="help">
        {groups.map(([group, commands]) => (
          <section key={group}>
            <h3>{group}</h3>
            <ul>
              {commands.map(({ id, title, keys }) => (
                <li key={id} className="row">
                  <span className="grow truncate">{title}</span>
                  {keys?.map((sequence) => (
                    <Keys key={sequence} keys={sequence} />
                  ))}
                </li>
              ))}
            </ul>
          </section>
        ))}
      </div>
      <p className="muted small">These are the keys of the screen that you are on.</p>
    </Dialog>
  );
}
