import { availableCommands } from '../state/commands';

const SEQUENCE_MS = 1200;

export function isDialogOpen(): boolean {
  return document.querySelector('dialog[open], [role=menu]') !== null;
}

function nameOf({ key, ctrlKey, metaKey }: KeyboardEvent): string {
  return `${ctrlKey || metaKey ? 'Mod+' : ''}${key === ' ' ? 'Space' : key}`;
}

/** Whether the focused control has its own use for the key. */
function belongsToControl(target: EventTarget | null, key: string): boolean {
  if (!(target instanceof Element) || key.startsWith('Mod+')) return false;
  if (target.matches('input:not([type=checkbox], [type=range]), textarea, select')) return true;
  if (target.closest('[type=range], .detail-pane') && /^(Arrow|Page|Home|End)/.test(key)) return true;
  return target.matches('button, input, summary') && (key === 'Enter' || key === 'Space');
}

/** Esc reaches an urgent command before a field, a menu or a dialog has it. */
function takeEscape(event: KeyboardEvent): void {
  const command =
    event.key === 'Escape' &&
    availableCommands().find(({ urgent, keys }) => urgent && keys?.includes('Escape'));
  if (!command) return;
  event.preventDefault();
  event.stopPropagation();
  command.run();
}

export function listenForKeys(): void {
  addEventListener('keydown', takeEscape, { capture: true });
  let prefix = { key: '', at: -Infinity };
  document.addEventListener('keydown', (event) => {
    const key = nameOf(event);
    if (event.defaultPrevented || event.altKey || key === 'Shift') return;
    if (isDialogOpen() || belongsToControl(event.target, key)) return;

    const typed = event.timeStamp - prefix.at < SEQUENCE_MS ? `${prefix.key} ${key}` : key;
    const commands = availableCommands();
    const starts = commands.some(({ keys }) => keys?.some((sequence) => sequence.startsWith(`${typed} `)));
    prefix = { key, at: starts ? event.timeStamp : -Infinity };

    const matches = commands.filter(({ keys }) => keys?.includes(typed));
    const command = matches.find(({ urgent }) => urgent) ?? matches[0];
    if (command === undefined) return;
    event.preventDefault();
    command.run();
  });
}
