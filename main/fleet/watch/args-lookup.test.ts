import { expect, it, onTestFinished } from 'vitest';
import type { Link, LookupListener } from '../../node/collect/link';
import { NodeModel } from '../../node/model/node-model';
import { parseFacts } from '../../node/parse/facts';
import { ArgsLookup } from './args-lookup';

/** A node with one process. `read` takes a frame, answers the look-up that follows, and gives the arguments. */
function nodeWith(state: string) {
  const facts = parseFacts(['boot b', 'page 4096', 'uid 0', 'pid 30']);
  const model = new NodeModel(facts, { watch() {}, unwatch() {} }, 1);
  const asked: LookupListener[] = [];
  const link = { lookup: (_kind: string, _pids: number[], listener: LookupListener) => asked.push(listener) };
  const lookup = new ArgsLookup(link as unknown as Link, model, () => {});
  onTestFinished(() => lookup.close());
  const read = (answer: string) => {
    const number = model.frame + 1;
    const lines = number === 1 ? [`p 7 ${state} 0 0 0 4096 2 1 1 0 0 0 2 100 tar`] : [];
    const at = number * 1000;
    model.apply(
      { number, full: false, uptime: number, lines },
      { requestedAt: at, receivedAt: at, sampledAt: at },
    );
    lookup.start();
    const listener = asked.pop();
    listener?.line(`7 100 1 ${answer}`);
    listener?.done();
    return model.processes.get(7)!.args;
  };
  return { read, reread: () => model.table.unread.add(model.processes.get(7)!) };
}

it('takes empty arguments for unread, and reads them again', () => {
  const { read } = nodeWith('S');
  expect(['', String.raw`tar\0cf`].map(read)).toEqual([null, 'tar cf']);
});

it('believes that arguments were wiped only at the third reading, and then stops asking', () => {
  const { read, reread } = nodeWith('S');
  read('tar');
  reread();
  expect(['', String.raw`\0\0`, '', 'unasked'].map(read)).toEqual(['tar', 'tar', '', '']);
});

it('keeps the arguments of a process that is exiting', () => {
  const { read, reread } = nodeWith('Z');
  read('tar');
  reread();
  expect(['', '', ''].map(read)).toEqual(['tar', 'tar', 'tar']);
});
