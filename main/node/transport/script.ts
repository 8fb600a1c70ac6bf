import { quote } from 'shlex';

/**
 * Text for `sh -s`. Values reach the body only as quoted variables. The shell parses the whole group before it
 * runs any of it, so a cut-off script does nothing, and once the body has printed a line it may read stdin.
 */
export function buildScript(purpose: string, variables: Record<string, string>, body: string): string {
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${quote(value)}`);
  return [`{ # rackwarden ${purpose}`, ...assignments, '# body', body, 'exit; } # end', ''].join('\n');
}

/** Every login shell, csh and fish included, understands this, and leaves nothing of itself running. */
export const START_SHELL = 'exec sh -s';
