import { quote } from 'shlex';
import { runSteps } from './steps';

// Arguments go to vitest, so `npm run test:real -- gridengine` runs one system. Playwright runs the packages.
const args = process.argv.slice(2);
const vitestArgs = args.filter((arg) => arg !== 'packages').map(quote);
const runsAll = args.length === 0;

runSteps({
  Build: 'npm run --silent build',
  ...((runsAll || vitestArgs.length > 0) && {
    'Real systems': ['vitest run --project real --maxWorkers 2', ...vitestArgs].join(' '),
  }),
  ...((runsAll || args.includes('packages')) && { Packages: 'playwright test --project packages' }),
});
