import { stateOf } from './frames';
import type { Machine, SimulatedProcess } from './machine';
import type { StandIn } from './script-run';

function signal(machine: Machine, process: SimulatedProcess, name: string): void {
  if (name === 'STOP' || name === 'CONT') machine.setStopped(process, name === 'STOP');
  else if (name === 'KILL' || !process.task.ignoresTerm) machine.end(process);
}

/** Speaks the protocol of main/act/reap/protocol.ts. */
export const reaper: StandIn = async ({ cluster, plan, variables: { marker, boot }, input, print }) => {
  const { machine } = cluster.node(plan);
  const say = (answers: string[]): void => print(answers.map((answer) => `${marker} ${answer}`));
  say([boot === machine.bootId ? 'ready' : 'rebooted']);
  if (boot !== machine.bootId) return 0;

  for await (const line of input) {
    const [command, name = '', ...rest] = line.split(' ');
    const targets = command === 'log' || command === 'tell' ? [] : [name, ...rest];
    const answers = targets.flatMap((target) => {
      const [, pid, start] = /^(\d+):(\d+)\+?$/.exec(target) ?? [];
      if (pid === undefined) return [];
      const process = machine.processes.get(Number(pid));
      if (process?.startTicks !== Number(start)) return [`gone ${pid} ${start}`];
      if (command === 'check') return [`alive ${pid} ${start} ${stateOf(process)}`];
      if (command === 'signal') signal(machine, process, name);
      return [`sent ${pid} ${start}`];
    });
    say([
      ...answers,
      ...(command === 'tell' ? [`told ${machine.terminals} ${machine.terminals}`] : []),
      'done',
    ]);
  }
  return 0;
};
