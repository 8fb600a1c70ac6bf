import { Command } from 'commander';
import { resolve } from 'node:path';
import { expect, it } from 'vitest';
import { moment } from './option-parsers';
import { addRequestOptions, requestOf } from './reap-request';
import { addTargetOptions, clusterRequestOf } from './targets';

function optionsOf(args: string) {
  const command = new Command().exitOverride().configureOutput({ writeErr: () => {} });
  return addRequestOptions(addTargetOptions(command)).parse(args.split(' '), { from: 'user' }).opts();
}

it('joins host lists, and takes a topology to mean ClusterShell', () => {
  expect(clusterRequestOf(optionsOf('-w n[1-4] -w !n2 --topology tree.conf -F none'))).toEqual({
    targets: { kind: 'hosts', list: 'n[1-4] !n2' },
    transport: 'clush',
    topologyFile: resolve('tree.conf'),
    sshConfig: 'none',
  });
});

it.each([
  ['--all-rogues', { kind: 'rogues' }, { kind: 'terminate', graceSeconds: 5 }],
  ['--user u2001 --grace 0', { kind: 'rogues', user: 'u2001' }, { kind: 'terminate', graceSeconds: 0 }],
  ['--job 42 --on n1 --signal 9', { kind: 'rogues', job: '42', hosts: 'n1' }, { kind: 'kill' }],
  ['--where cpu>50 --renice 0', { kind: 'rogues', where: 'cpu>50' }, { kind: 'renice', nice: 0 }],
  ['--on n1 --signal SIGusr1', { kind: 'rogues', hosts: 'n1' }, { kind: 'signal', signal: 'USR1' }],
  [
    '--id n:b:1:1 n:b:2:2 --id n:b:3:3 --resume',
    { kind: 'ids', ids: ['n:b:1:1', 'n:b:2:2', 'n:b:3:3'], override: false, bulk: false },
    { kind: 'resume' },
  ],
])('reads %s', async (args, selection, action) => {
  expect(await requestOf(optionsOf(args))).toEqual({ selection, action });
});

it.each([
  ['--user u2001 --user u2002', 'only once'],
  ['--user u2001 --all-rogues', 'cannot be used with'],
  ['--id n:b:1:1 --user u2001', 'cannot be used with'],
  ['--all-rogues --pause --signal KILL', 'cannot be used with'],
  ['--all-rogues --grace -1', 'not a duration'],
  ['--all-rogues --signal 10', '--signal takes one of'],
])('refuses %s', async (args, cause) => {
  await expect(async () => requestOf(optionsOf(args))).rejects.toThrow(cause);
});

it('takes a moment as a date or as a time ago', () => {
  expect(moment('end')('2027-01-31')).toBe(new Date(2027, 1, 1).getTime());
  const before = Date.now();
  const then = moment('start')('3600s') + 3_600_000;
  expect([then >= before, then <= Date.now()]).toEqual([true, true]);
});
