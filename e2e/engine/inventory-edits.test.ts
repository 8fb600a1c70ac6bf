import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { createEngine } from '../../main/engine/engine';
import { startLab } from '../lab';
import { describeLab } from '../lab/vitest';

describeLab('an inventory that is edited while it is open', () => {
  it('is picked up live, and a broken edit keeps the last good list', async () => {
    const lab = await startLab({ nodes: 2 });
    const engine = createEngine({ home: join(lab.dir, 'home'), lifetime: 'standing' });
    onTestFinished(() => engine.close().then(() => lab.close()));
    const file = lab.write('ducc.nodes', 'import pool');
    const saveAsEditorsDo = (text: string) => renameSync(lab.write('pool~', text), join(lab.dir, 'pool'));
    saveAsEditorsDo('n01');
    const { fleet } = await engine.open({ targets: { kind: 'inventory', file }, sshConfig: lab.sshConfig });
    const states = () => [...fleet.nodes].map(([name, node]) => `${name} ${node.state}`);
    const notices = async () => {
      const reply = await engine.call('session.get', {});
      return reply.ok ? reply.value.notices.map(({ message }) => message) : [reply.message];
    };
    await expect.poll(states).toEqual(['n01 live']);
    const link = fleet.nodes.get('n01')?.connection;

    saveAsEditorsDo('n[01-02]');
    await expect.poll(states).toEqual(['n01 live', 'n02 live']);
    expect(fleet.nodes.get('n01')?.connection).toBe(link);

    saveAsEditorsDo('n01\nn[02-');
    await expect.poll(notices).toEqual([expect.stringContaining('pool:2: "n[02-" has a bracket')]);
    expect(states()).toEqual(['n01 live', 'n02 live']);

    saveAsEditorsDo('n02');
    await expect.poll(states).toEqual(['n02 live']);
    expect(await notices()).toEqual([]);
  });
});
