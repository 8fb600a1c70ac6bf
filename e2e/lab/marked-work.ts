import type { LabNode } from './node';
import { waitFor } from './wait';

let marks = 0;

/** A command that lasts, and that no other process of the test has. */
export function uniqueSleep(): string {
  return `sleep ${7000 + ++marks}`;
}

/** The PID of the process that runs exactly `command`, once there is one. */
export async function pidOf(node: LabNode, command: string): Promise<number> {
  const runsIt = ({ args }: { args: string }) => args === command || args === `/usr/bin/${command}`;
  return (await waitFor(`${command} on ${node.name}`, () => node.processes().find(runsIt))).pid;
}
