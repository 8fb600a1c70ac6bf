import { Content, Item, Portal, Root, Trigger } from '@radix-ui/react-dropdown-menu';
import type { LucideIcon } from 'lucide-react';
import { type ReactElement, useRef, useState } from 'react';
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
  /** The button that opens it. */
  trigger: ReactElement;
  items: readonly MenuItem[];
}

export function Menu({ trigger, items }: MenuProps): ReactElement {
  const [button, setButton] = useState<HTMLButtonElement | null>(null);
  const chosen = useRef<MenuItem>(undefined);
  // The focus goes back first, so that a dialog which the item opens returns it there too.
  function runChosen(event: Event): void {
    if (!chosen.current) return;
    event.preventDefault();
    button?.focus();
    chosen.current.run();
    chosen.current = undefined;
  }
  return (
    // A modal one would write a style sheet, which the page's security policy forbids.
    <Root modal={false}>
      <Trigger asChild ref={setButton}>
        {trigger}
      </Trigger>
      <Portal container={button?.closest('dialog') ?? undefined}>
        <Content
          className="menu"
          align="start"
          sideOffset={4}
          collisionPadding={8}
          loop
          onCloseAutoFocus={runChosen}
        >
          {items.map((item, index) => (
            <Item
              key={index}
              className="row"
              data-danger={item.danger}
              disabled={item.disabled}
              onSelect={() => (chosen.current = item)}
            >
              {item.icon && <item.icon />}
              <span className="truncate grow">{item.title}</span>
              {item.keys?.[0] !== undefined && (
                <span aria-hidden>
                  <Keys keys={item.keys[0]} />
                </span>
              )}
            </Item>
          ))}
        </Content>
      </Portal>
    </Root>
  );
}
