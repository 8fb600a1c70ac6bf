import { plural } from './format';

/** The detail of a `warned` outcome, which the audit log keeps as text. */
export function describeTold(reached: number, terminals: number): string {
  return terminals === 0
    ? 'the owner has no terminal here'
    : `told on ${reached} of ${plural(terminals, 'terminal')}`;
}

export function wasTold(detail: string | null): boolean {
  return /^told on [1-9]/.test(detail ?? '');
}
