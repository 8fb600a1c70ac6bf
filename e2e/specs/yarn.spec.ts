import { TestResourceManager } from '../../main/schedulers/testing/resource-manager';
import { startLab } from '../lab';
import { needsLab } from '../lab/playwright';
import { Charts } from '../pages/charts';
import { expect, test } from '../support/desktop';

needsLab();

test("the dashboard charts YARN's heap and operations, and a queue's shares", async ({ launch }) => {
  const [lab, manager] = await Promise.all([startLab({ nodes: 2 }), TestResourceManager.start('3.3.6-fair')]);
  manager.applications = [
    { id: 'application_1700000000000_0001', user: 'u2001', state: 'RUNNING', containers: ['n01', 'n02'] },
  ];
  try {
    const policy = lab.write(
      'policy.yaml',
      `scheduler: [{ kind: yarn, via: direct, urls: ["${manager.url}"] }]`,
    );
    const app = await launch(['-i', lab.inventory, '-F', lab.sshConfig, '--policy', policy]);
    const charts = new Charts(app.page);
    const values = (title: string, ...lines: string[]) =>
      Promise.all(lines.map((line) => charts.value(title, line)));
    await app.goTo('Dashboard');
    await charts.chooseRange('1m');
    await expect
      .poll(() => values('Scheduler heap', 'Free', 'Total', 'Maximum'))
      .toEqual([201_054_072, 259_522_560, 259_522_560]);
    await expect.poll(() => values('Cores', 'Allocated', 'Available')).toEqual([2, 14]);
    await expect(charts.panel('Time of operations')).toContainText(/Request/);

    await app.table('Queues').row('root.science.physics').getByRole('button', { name: 'Track' }).click();
    await expect
      .poll(() => values('Queue root.science.physics', 'Demand', 'Minimum', 'Fair share', 'Maximum'))
      .toEqual([4, 2, 0, 6]);
    await app.close();
  } finally {
    manager.close();
    await lab.close();
  }
});
