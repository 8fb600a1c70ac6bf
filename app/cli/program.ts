import { Command } from 'commander';
import { version } from '../../package.json';
import { registerAudit } from './commands/audit';
import { registerCheck } from './commands/check';
import { registerClusters } from './commands/clusters';
import { registerCompletion } from './commands/completion';
import { registerDoctor } from './commands/doctor';
import { registerEnforcement } from './commands/enforcement';
import { registerEpilog } from './commands/epilog';
import { registerInventory } from './commands/inventory';
import { registerJobs } from './commands/jobs';
import { registerLeftovers } from './commands/leftovers';
import { registerLimit } from './commands/limit';
import { registerLimits } from './commands/limits';
import { registerNode } from './commands/node';
import { registerNotices } from './commands/notices';
import { registerPolicy } from './commands/policy';
import { registerReap } from './commands/reap';
import { registerReport } from './commands/report';
import { registerScan } from './commands/scan';
import { registerToken } from './commands/token';
import { registerWatch } from './commands/watch';
import { registerServe } from './commands/serve';
import { registerWhy } from './commands/why';
import { examples } from './help';

/** A command's file imports the engine only when it runs, so that the others start at once. */
export function createProgram(): Command {
  const program = new Command('rackwarden')
    .description('Finds the processes that run outside the scheduler on shared nodes, and reaps them.')
    .version(version)
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .showHelpAfterError('Add --help for usage and examples.')
    .addHelpText(
      'after',
      examples(
        ['scan --demo', 'Try it on a simulated cluster'],
        ["scan -w 'n[01-16]'", 'Find the rogues on sixteen nodes'],
        ['reap -i hosts --user u2001', "End one user's rogues, after a question"],
        ['scan --help', "See a command's options"],
      ),
    )
    .exitOverride();
  registerScan(program);
  registerReap(program);
  registerLimit(program);
  registerLimits(program);
  registerWatch(program);
  registerEnforcement(program);
  registerEpilog(program);
  registerCheck(program);
  registerNode(program);
  registerDoctor(program);
  registerPolicy(program);
  registerClusters(program);
  registerInventory(program);
  registerAudit(program);
  registerWhy(program);
  registerNotices(program);
  registerJobs(program);
  registerReport(program);
  registerLeftovers(program);
  registerCompletion(program);
  registerServe(program);
  registerToken(program);
  return program;
}
