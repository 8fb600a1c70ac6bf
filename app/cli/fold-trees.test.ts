import { expect, test } from 'vitest';
import { startFakeSite, startScript } from '../../main/engine/testing/fake-site';
import { foldTrees } from './fold-trees';

test('a tree is one row, under its root and the command that holds most', async () => {
  const site = startFakeSite();
  const { shell } = startScript(site.n01, 'u2001');
  const service = await site.serve();
  const [{ processes }] = await service.call('processes.list', { hosts: ['n01'] });
  const doubted = { id: 'other', verdict: 'unknown' };
  expect(await foldTrees(service, [...processes, doubted])).toMatchObject([
    { pid: shell.pid, args: '×2 python prep.py', rssBytes: processes[0].rssBytes + processes[1].rssBytes },
    doubted,
  ]);
});
