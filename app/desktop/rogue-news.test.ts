import { expect, test } from 'vitest';
import { RogueNews } from './rogue-news';

const MINUTE = 60_000;

function watcher() {
  const news = new RogueNews();
  return (minute, commands, { watched = false, id = 'one' } = {}) =>
    news.consider({
      cluster: { id, name: 'Bench' },
      groups: commands.map((command) => ({ key: command, user: 'u2001', command, hosts: 'n01' })),
      watched,
      now: minute * MINUTE,
    });
}

test('a rogue is announced once, though it stays for days or comes and goes', () => {
  const see = watcher();
  expect(see(0, ['train'])).toEqual({ title: '1 new rogue on Bench', body: 'u2001: train on n01' });
  for (let hour = 1; hour < 72; hour++) expect(see(60 * hour, hour % 2 ? ['train'] : [])).toBeNull();
});

test('it is news again after a day away, or on another cluster', () => {
  const see = watcher();
  see(0, ['train']);
  expect(see(5, ['train'], { id: 'two' })).not.toBeNull();
  expect(see(25 * 60, ['train'])).not.toBeNull();
});

test('what the admin saw in the window is never announced', () => {
  const see = watcher();
  expect(see(0, ['train'], { watched: true })).toBeNull();
  expect(see(5, ['train'])).toBeNull();
});

test('a burst makes one more notification a minute later, and loses nothing', () => {
  const see = watcher();
  see(0, ['a']);
  expect(see(0.5, ['a', 'b', 'c', 'd', 'e'])).toBeNull();
  expect(see(1, ['a', 'b', 'c', 'd', 'e'])).toEqual({
    title: '4 new rogues on Bench',
    body: 'u2001: b on n01\nu2001: c on n01\nu2001: d on n01\nand 1 more',
  });
});

test('a command cannot put markup or a line of its own in the notification', () => {
  expect(watcher()(0, ['<a href="x">&amp;\nroot']).body).toBe('u2001: ‹a href="x"›＆amp;\\nroot on n01');
});
