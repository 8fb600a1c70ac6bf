import type { Command } from 'commander';
import { examples } from '../help';
import { addWatchOptions, runService, type WatchOptions } from '../service';

export function registerWatch(program: Command): void {
  addWatchOptions(program.command('watch'))
    .description("run as a service: print events, and apply the policy's enforcement rules")
    .addHelpText(
      'after',
      examples(
        ['watch --demo', 'See the events of a simulated cluster'],
        [
          'watch -i hosts --policy policy.yaml --json',
          'Enforce a policy, with one line of JSON for each event',
        ],
      ),
    )
    .action((options: WatchOptions) => runService(options));
}
