import { Copy } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Leftover } from '../../../shared/contract/leftovers';
import { formatCount, formatTime, printable } from '../../../shared/format';
import { placeOf } from '../../../shared/in-cluster';
import { describeItem } from '../../../shared/leftovers';
import { showToast } from '../../state/toasts';
import { Button } from '../../ui/button';
import { CommandLine, DetailPane } from '../../ui/detail-pane';
import { Callout } from '../../ui/states';

export function LeftoverPane({ row, onClose }: { row: Leftover; onClose: () => void }): ReactElement {
  const { user, host, items, itemCount, command, withheld, readAt } = row;
  const copy = (text: string): void =>
    void navigator.clipboard.writeText(text).then(
      () => showToast('ok', `The command is copied. Run it on ${host}.`),
      () => showToast('warning', 'It could not be copied. Select the command, and copy it by hand.'),
    );
  return (
    <DetailPane
      heading={`${printable(user)} on ${placeOf(row)}, read at ${formatTime(readAt)}`}
      actions={
        command !== null && (
          <Button small icon={Copy} onClick={() => copy(command)}>
            Copy the command
          </Button>
        )
      }
      onClose={onClose}
    >
      {command === null ? (
        <Callout>No command: {printable(withheld ?? '')}.</Callout>
      ) : (
        <CommandLine args={command} />
      )}
      <ul>
        {items.map((item, index) => (
          <li key={`${index} ${item.name}`} className="truncate" title={printable(describeItem(item))}>
            {printable(describeItem(item))}
          </li>
        ))}
        {itemCount > items.length && (
          <li className="muted">
            {formatCount(itemCount - items.length)} smaller ones, which the command leaves
          </li>
        )}
      </ul>
    </DetailPane>
  );
}
