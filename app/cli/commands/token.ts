import { Argument, type Command, Option } from 'commander';
import type { NamedToken, NamedTokens } from '../../../main/config/site/named-tokens';
import { GIVEN_ROLES } from '../../../shared/access';
import { InputError } from '../../../shared/errors';
import { formatDateTime } from '../../../shared/format';
import { examples } from '../help';
import { repeated } from '../option-parsers';
import { print, printJson, warn } from '../output';
import { type Column, tableLines } from '../table';

const ACTIONS = ['create', 'list', 'revoke'] as const;

interface TokenOptions {
  role?: NamedToken['role'];
  cluster?: string[];
  json?: true;
}

const COLUMNS: Column<NamedToken>[] = [
  { heading: 'NAME', text: ({ name }) => name },
  { heading: 'ROLE', text: ({ role }) => role },
  { heading: 'CREATED', text: ({ createdAt }) => formatDateTime(createdAt) },
  { heading: 'BY', text: ({ createdBy }) => createdBy },
  { heading: 'CLUSTERS', text: ({ clusters }) => clusters?.join(', ') ?? 'all' },
];

/** As the site file spells them. */
async function clustersCalled(home: string, names: string[]): Promise<string[]> {
  const { loadSite, noSuchCluster } = await import('../../../main/config/site/site-file');
  const known = (await loadSite(home)).clusters.map(({ name }) => name);
  return names
    .flatMap((list) => list.split(','))
    .map((name) => {
      const found = known.find((each) => each.toLowerCase() === name.trim().toLowerCase());
      if (found === undefined) throw new InputError(noSuchCluster(name, known));
      return found;
    });
}

async function list(tokens: NamedTokens, { json }: TokenOptions): Promise<void> {
  const all = await tokens.list(warn);
  if (json) printJson({ tokens: all });
  else print(all.length > 0 ? tableLines(all, COLUMNS) : `There is no token in ${tokens.folder}.`);
}

async function run(
  action: (typeof ACTIONS)[number],
  name: string | undefined,
  options: TokenOptions,
): Promise<void> {
  const [{ NamedTokens }, { defaultHome }, { localOperator }] = await Promise.all([
    import('../../../main/config/site/named-tokens'),
    import('../../../main/config/site/home'),
    import('../../../main/engine/operator'),
  ]);
  const home = defaultHome();
  const tokens = new NamedTokens(home);
  const { role, cluster, json } = options;
  if (action !== 'create' && (role ?? cluster))
    throw new InputError('--role and --cluster are for token create');
  if (action === 'list') {
    if (name !== undefined) throw new InputError('token list takes no name');
    return list(tokens, options);
  }
  if (name === undefined) throw new InputError(`give the token's name: token ${action} NAME`);
  if (action === 'revoke') {
    await tokens.revoke(name);
    return json ? printJson({ revoked: name }) : print(`Revoked ${name}.`);
  }
  if (role === undefined) throw new InputError(`give --role ${GIVEN_ROLES.join('|')}`);
  const clusters = cluster ? await clustersCalled(home, cluster) : null;
  const token = await tokens.create({
    name,
    role,
    clusters,
    createdAt: Date.now(),
    createdBy: localOperator(),
  });
  if (json) printJson({ name, role, clusters, token });
  else print(token);
  if (process.stderr.isTTY) warn(`It is shown only now, and opens the services of ${home}`);
}

export function registerToken(program: Command): void {
  program
    .command('token')
    .description("create, list or revoke the tokens with which scripts use this data folder's services")
    .addArgument(new Argument('<action>').choices(ACTIONS))
    .argument('[name]', 'what the audit log calls it')
    .addOption(new Option('--role <role>', 'what it may do').choices(GIVEN_ROLES))
    .option('--cluster <name>', 'only this cluster of the site file; may be repeated', repeated)
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples(
        ['token create grafana --role viewer', 'Print a token that only looks'],
        ['token create epilog --role operator --cluster alpha', 'One that may reap on one cluster'],
        ['token revoke grafana', 'Running services refuse it at once'],
      ),
    )
    .action(run);
}
