import type { LucideIcon } from 'lucide-react';
import { type ComponentProps, type ReactElement, useId } from 'react';
import { Keys } from './badge';
import './menu.css';

export interface MenuItem {
  title: string;
  icon?: LucideIcon;
  keys?: readonly string[];
  danger?: boolean;
  disabled?: boolean;
  run: () => void;
}

interface MenuProps {
  /** Draws the button that opens the menu, given the props that tie the two together. */
  trigger: (props: Pick<ComponentProps<'button'>, 'popoverTarget'>) => ReactElement;
  items: readonly MenuItem[];
}

export function Menu({ trigger, items }: MenuProps): ReactElement {
  const id = useId();
  return (
    <>
      {trigger({ popoverTarget: id })}
      <div id={id} popover="auto" className="menu">
        {items.map(({ title, icon: Icon, keys, danger, disabled, run }, index) => (
          <button
            key={index}
            type="button"
            className="row"
            data-danger={danger}
            disabled={disabled}
            popoverTarget={id}
            popoverTargetAction="hide"
            onClick={run}
          >
            {Icon && <Icon />}
            <span className="truncate grow">{title}</span>
            {keys?.[0] !== undefined && <Keys keys={keys[0]} />}
          </button>
        ))}
      </div>
    </>
  );
}
