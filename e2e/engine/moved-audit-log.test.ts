import { mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { AuditLog } from '../../main/act/audit/audit-log';
import { startLab } from '../lab';
import { describeLab } from '../lab/vitest';
import { startOperator } from './testing/operator';

describeLab('an audit log that is moved away during a reap', () => {
  test('is followed by a new one with the whole request, and by a notice', async () => {
    const lab = await startLab();
    onTestFinished(() => lab.close());
    const operator = await startOperator(lab);
    const node = lab.node('n01');
    const pid = await node.daemon("trap '' TERM; exec sleep 600", { user: 'u2001' });
    const id = await operator.awaitVerdict(node, pid);

    const reaping = operator.reap([id], { action: { kind: 'terminate', graceSeconds: 120 } });
    await expect.poll(() => operator.story(id)).toEqual(['intent TERM']);
    const away = join(lab.dir, 'away');
    mkdirSync(away);
    for (const name of readdirSync(operator.home).filter((each) => each.startsWith('audit.db')))
      renameSync(join(operator.home, name), join(away, name));
    await node.run(`kill -KILL ${pid}`);
    await reaping;

    const eventsIn = (folder: string) => {
      const log = new AuditLog(folder);
      onTestFinished(() => log.close());
      return log.entriesOfProcess(id).map(({ event }) => event);
    };
    expect([eventsIn(away), eventsIn(operator.home)]).toEqual([['intent'], ['intent', 'outcome']]);
    expect(JSON.stringify((await operator.call('session.get', {})).notices)).toContain('audit log was moved');
  });
});
