import { type Scene, USERS } from '../../../rules/testing/scene';
import { questionsAbout, type Found, type ListedName } from '../listed-names';
import { parsePolicy } from '../load-policy';

const KNOWN: Record<string, Found> = Object.fromEntries([
  ...Object.entries({ ...USERS, backup: 4000, 'ann lee': 4001, ann: 4002, lee: 4003 }).map(([name, id]) => [
    `user:${name}`,
    { id, name },
  ]),
  ...Object.entries({ users: 100, hpcadmin: 200, 'domain users': 300 }).map(([name, id]) => [
    `group:${name}`,
    { id, name },
  ]),
  ...['tar', 'gzip', 'zip', 'rsync', 'python'].map((name) => [`program:${name}`, { id: 0, name }]),
]);

/** A scene whose node has answered every question about its policy. */
export function answered(scene: Scene, more: Record<string, Found> = {}): Scene {
  const policy = typeof scene.policy === 'object' ? scene.policy : parsePolicy(scene.policy ?? '', 'p.yaml');
  const listedNames = new Map<ListedName, Found | null>();
  for (let size = -1; size < listedNames.size;) {
    size = listedNames.size;
    for (const question of questionsAbout(policy, listedNames))
      listedNames.set(question, more[question] ?? KNOWN[question] ?? null);
  }
  return { ...scene, policy, snapshot: { ...scene.snapshot, listedNames } };
}
