import { expect, test } from 'vitest';
import { parsePolicy } from './load-policy';
import { maskerOf } from './secret-patterns';

const mask = maskerOf([]);

test.each([
  ['fetch --token=abc123 out.csv', 'fetch --token=*** out.csv'],
  ['fetch --password hunter2 -v', 'fetch --password *** -v'],
  ['fetch --API-Key  k1', 'fetch --API-Key  ***'],
  ['jupyter lab --ServerApp.token=abc', 'jupyter lab --ServerApp.token=***'],
  ['node server.js --connection-token 1f2e', 'node server.js --connection-token ***'],
  ['java -Ddb.password=p@ss -jar a.jar', 'java -Ddb.password=*** -jar a.jar'],
  ['env AWS_SECRET_ACCESS_KEY=a/b+c PGPASSWORD=x run', 'env AWS_SECRET_ACCESS_KEY=*** PGPASSWORD=*** run'],
  [`sh -c login --password 'two words' now`, `sh -c login --password '***' now`],
  ['psql postgres://ann:p@ss@db/x', 'psql postgres://ann:***@db/x'],
  ['redis-cli -u redis://:pw@db', 'redis-cli -u redis://:***@db'],
  ['git clone https://0123456789abcdef0123@example.org/r', 'git clone https://***@example.org/r'],
  ['wget https://example.org/f?sig=abc', 'wget https://example.org/f?sig=***'],
  ['curl -H Authorization: Bearer abc.def x', 'curl -H Authorization: Bearer *** x'],
  ['curl -s -u ann:pw x', 'curl -s -u ann:*** x'],
  ['post {"password": "a b", "n": 1}', 'post {"password": "***", "n": 1}'],
  ['mysql -P3306 -uann -ppw db', 'mysql -P3306 -uann -p*** db'],
  ['sshpass -p pw ssh n01', 'sshpass -p *** ssh n01'],
])('%s', (given, masked) => {
  expect(mask(given)).toBe(masked);
  expect(mask(masked)).toBe(masked);
});

test.each([
  'python train.py --max-tokens 4096 --tokenizer gpt2 --password-file /etc/pw',
  'git clone ssh://git@example.org:22/r',
  'login --no-password --verbose',
  'grep token notes.txt',
  'mysql -p db',
])('leaves %s', (given) => expect(mask(given)).toBe(given));

test("the policy's patterns mask their first group, or else all that they match", () => {
  const { secretPatterns } = parsePolicy(
    String.raw`secrets: { patterns: ['/hf_\w+/', '--pin (\d+)'] }`,
    'p.yaml',
  );
  expect(maskerOf(secretPatterns)('a hf_x1 --pin 12 --pin 3 --token=t')).toBe(
    'a *** --pin *** --pin *** --token=***',
  );
  expect(() => parsePolicy(`secrets: { patterns: ['(a'] }`, 'p.yaml')).toThrow(/p\.yaml.*not a pattern/);
});
