import { Argument, type Command } from 'commander';
import type { PolicyCheck } from '../../../shared/contract/policy';
import { InputError } from '../../../shared/errors';
import { formatCount, plural } from '../../../shared/format';
import { EXIT } from '../exit-codes';
import { examples } from '../help';
import { warn } from '../output';
import { addTargetOptions, type TargetOptions } from '../targets';
import { askEach, type Cluster, printEach, withCluster } from '../with-cluster';

const MAX_WARNINGS = 10;

/** For other commands, once they have read the nodes. It says each problem on stderr, and gives them. */
export async function warnAboutPolicy({ call }: Pick<Cluster, 'call'>): Promise<PolicyCheck['problems']> {
  const { describeFinding } = await import('../../../shared/contract/policy');
  const { problems } = await call('policy.check', {});
  for (const problem of problems.slice(0, MAX_WARNINGS)) warn(describeFinding(problem));
  if (problems.length > MAX_WARNINGS)
    warn(`and ${formatCount(problems.length - MAX_WARNINGS)} more; \`rackwarden policy check\` lists all`);
  return problems;
}

async function reportLines({
  file,
  entryCount,
  nodeCount,
  problems,
  unchecked,
}: PolicyCheck): Promise<string[]> {
  const { describeFinding } = await import('../../../shared/contract/policy');
  if (entryCount === 0)
    return [`${file} lists no user, group, command or host, so there is nothing to check`];
  const findings = [
    ...problems.map(describeFinding),
    ...unchecked.map((finding) => `Not checked: ${describeFinding(finding)}`),
  ];
  const found = problems.length === 0 ? 'no problem' : plural(problems.length, 'problem');
  const rest = unchecked.length === 0 ? '' : `, ${formatCount(unchecked.length)} not checked`;
  const summary = `${file}: ${plural(entryCount, 'name')} against ${plural(nodeCount, 'node')}: ${found}${rest}`;
  return [...findings, ...(findings.length > 0 ? [''] : []), summary];
}

function check(options: TargetOptions & { json?: true }): Promise<void> {
  return withCluster(options, async (cluster) => {
    const readInFull = await cluster.read();
    const checks = await askEach(cluster, (name) => cluster.call('policy.check', { cluster: name }));
    await printEach(checks, options.json, reportLines);
    if (checks.some(({ value }) => value?.problems.length)) process.exitCode = EXIT.found;
    else if (!readInFull) process.exitCode = EXIT.incomplete;
  });
}

const EXIT_CODES = `
Exit codes: 0 no problem, 1 some entries match nothing or look mistyped, 2 bad
usage or file, 3 no problem found, but a node or a scheduler could not be read.`;

async function printStarter(name: string | undefined): Promise<void> {
  const { STARTERS } = await import('../../../shared/contract/policy');
  const starter = STARTERS.find((each) => each === name);
  if (!starter) throw new InputError(`say which starter: ${STARTERS.join(', ')}`);
  const { starterText } = await import('../../../main/config/policy/starters/starters');
  process.stdout.write(starterText(starter));
}

export function registerPolicy(program: Command): void {
  const command = program
    .command('policy')
    .description("check the policy's users, groups, commands and hosts against the nodes, or print a starter")
    .addArgument(new Argument('<action>').choices(['check', 'starter']))
    .argument('[starter]', 'compute, login or gpu-lab');
  addTargetOptions(command)
    .usage('check TARGETS [options] | starter NAME')
    .option('--json', 'print JSON')
    .addHelpText('after', EXIT_CODES)
    .addHelpText(
      'after',
      examples(
        ['policy check -i hosts --policy policy.yaml', 'Find the entries that protect nobody'],
        ['policy starter compute > policy.yaml', 'Begin with a commented policy'],
      ),
    )
    .action((action: string, name: string | undefined, options: Parameters<typeof check>[0]) => {
      if (action === 'starter') return printStarter(name);
      if (name !== undefined)
        throw new InputError(`check takes no argument; name the file with --policy ${name}`);
      return check(options);
    });
}
