import { type RefObject, useEffect } from 'react';

const CONTROLS = 'button:enabled, input:enabled';

/** Tab passes the table's own controls by. `focusControl` reaches those of the selected row. */
export function useOneTabStop(table: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    const skip = (): void => {
      for (const control of table.current?.querySelectorAll<HTMLElement>(
        ':is(button, input):not([tabindex])',
      ) ?? [])
        control.tabIndex = -1;
    };
    skip();
    const observer = new MutationObserver(skip);
    if (table.current) observer.observe(table.current, { childList: true, subtree: true });
    return () => observer.disconnect();
  }, [table]);
}

/** The next control of the selected row, and after its last the table itself. */
export function focusControl(table: HTMLElement | null): void {
  const controls = [
    ...(table?.querySelector('[aria-selected=true]')?.querySelectorAll<HTMLElement>(CONTROLS) ?? []),
  ];
  (controls[controls.findIndex((control) => control === document.activeElement) + 1] ?? table)?.focus();
}
