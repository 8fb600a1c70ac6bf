import { quote } from 'shlex';
import { globSync } from 'tinyglobby';
import { runScript, SetupError } from './setup/setup-error';
import { runSteps } from './steps';

// `npm run test:real -- gridengine -u` runs the files with that in their path. What follows an option goes to vitest.
const args = process.argv.slice(2);
const firstOption = args.findIndex((arg) => arg.startsWith('-'));
const names = firstOption === -1 ? args : args.slice(0, firstOption);

function hasFiles(ending: string): boolean {
  const files = globSync(`e2e/real/**/*.${ending}`);
  return names.length === 0 || files.some((file) => names.some((name) => file.includes(name)));
}

await runScript(() => {
  const [hasTests, hasSpecs] = [hasFiles('test.ts'), hasFiles('spec.ts')];
  if (!hasTests && !hasSpecs) throw new SetupError(`Nothing in e2e/real is called ${names.join(' or ')}.`);
  runSteps({
    Build: 'npm run --silent build',
    ...(hasTests && {
      'Real systems': ['vitest run --project real --maxWorkers 2', ...args.map(quote)].join(' '),
    }),
    ...(hasSpecs && { Playwright: ['playwright test --project=real', ...names.map(quote)].join(' ') }),
  });
});
