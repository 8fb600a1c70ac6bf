import { fstatSync } from 'node:fs';
import type { Command } from 'commander';
import type { ConsoleOptions, ServedConsole } from '../../web/serve-console';
import { examples } from '../help';
import { integerBetween, once } from '../option-parsers';
import { print, warn } from '../output';
import { addWatchOptions, runService, type WatchOptions } from '../service';
import { askOnTerminal, canAsk } from '../terminal';

const DEFAULT_PORT = 7707;

/** systemd names the journal's stream by device and inode; the variable alone may be inherited. */
function writesToJournal(): boolean {
  return [process.stdout.fd, process.stderr.fd]
    .map((descriptor) => fstatSync(descriptor, { bigint: true }))
    .some(({ dev, ino }) => process.env.JOURNAL_STREAM === `${dev}:${ino}`);
}

function addressLine({ origin, token, tokenFile }: ServedConsole): string {
  // More people read the journal than may reap.
  return writesToJournal()
    ? `The console is at ${origin}/#token= followed by the token in ${tokenFile}`
    : `The console is at ${origin}/#token=${token}`;
}

function serve(options: WatchOptions & ConsoleOptions): Promise<void> {
  return runService(options, {
    // With no terminal, questions wait in the console; but --head logs in before there is one.
    ask: canAsk() || options.head !== undefined ? askOnTerminal : undefined,
    async attend(engine, home) {
      const { serveConsole } = await import('../../web/serve-console');
      const served = await serveConsole(engine, home, options);
      (options.json ? warn : print)(addressLine(served));
      if (served.proxyUrl) (options.json ? warn : print)(`People sign in at ${served.proxyUrl}`);
      else if (engine.access().proxy)
        warn("The site file's proxy is not served; add --behind-proxy for that");
      return () => served.close();
    },
  });
}

export function registerServe(program: Command): void {
  addWatchOptions(program.command('serve'))
    .description('watch, and serve the console to a browser, a JSON API and Prometheus metrics')
    .option(
      '--port <number>',
      'the port on 127.0.0.1; 0 takes any free one',
      integerBetween(0, 65_535),
      DEFAULT_PORT,
    )
    .option('--share-with-group', "let members of the data folder's group attach")
    .option('--behind-proxy', "let people sign in through the site file's reverse proxy")
    .option('--metrics-token-file <file>', 'a token of your own that opens /metrics alone', once)
    .addHelpText(
      'after',
      examples(
        ['serve --demo', 'Try the console in a browser'],
        [
          'serve -i hosts --policy policy.yaml --share-with-group',
          'Run the one service that a team attaches to',
        ],
        [
          'serve -i hosts --read-only --metrics-token-file token',
          'Give figures to Prometheus, and touch no node',
        ],
      ),
    )
    .action(serve);
}
