import { quote } from 'shlex';
import { runSteps } from './steps';

// Arguments go to vitest, so `npm run test:real -- gridengine` runs one system.
const vitestArgs = process.argv.slice(2).map(quote);

runSteps({
  Build: 'npm run --silent build -- cli renderer',
  'Real systems': ['vitest run --project real --maxWorkers 2', ...vitestArgs].join(' '),
});
