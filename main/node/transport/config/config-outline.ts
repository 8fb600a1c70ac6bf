import { type Block, type Directive, wordsOf } from './config-files';
import { PatternIndex } from './pattern-index';
import { expandTokens } from './tokens';

/** `ssh -G` prints these with their tokens expanded, or they decide what else is read. */
const EXPANDED = new Set(['userknownhostsfile', 'identityagent', 'controlpath', 'user', 'include']);
const HOST_TOKEN = /%[^%udilL]/;
const ALIKE_FOR_ALL = new Set(['all', 'final', 'canonical']);

/** Enough of ssh_config to prove that two hosts get the same settings, without working those settings out. */
export class ConfigOutline {
  /** False if something other than a name's patterns can set hosts apart. */
  provable = true;
  /** A `Match` line can test the name that `HostName` gives, and can start a second pass with it. */
  private seesHostName = false;
  private readonly tests = new PatternIndex<number>();
  private readonly caselessTests = new PatternIndex<number>();
  private readonly hostLines = new PatternIndex<Directive>();
  private readonly hostNames = new Set(['%h']);
  private testCount = 0;

  constructor(private readonly blocks: readonly Block[]) {
    for (const condition of new Set(blocks.flatMap((block) => block.conditions))) {
      const words = wordsOf(condition.value);
      if (condition.keyword === 'match') {
        this.addMatch(words.flatMap((word) => word.split(/(?<=^!?\w+)=/)));
      } else {
        this.tests.add(words, this.testCount++);
        this.hostLines.add(words, condition);
      }
    }
    for (const { keyword, value } of blocks.flatMap((block) => block.directives)) {
      if (keyword === 'hostname') this.hostNames.add(wordsOf(value)[0] ?? '%h');
      if (EXPANDED.has(keyword) && HOST_TOKEN.test(value)) this.provable = false;
      if (keyword === 'canonicalizehostname' && !/^(no|false)\b/i.test(value)) this.provable = false;
    }
  }

  /** Equal for names that pass and fail the same tests. */
  signatureOf(name: string): string {
    return [...this.tests.matching(name), ...this.caselessTests.matching(name.toLowerCase())].join();
  }

  /** The host name of `alias`, given that of another alias of its signature; null if it does not follow. */
  inferHostName(alias: string, known: { alias: string; hostName: string }): string | null {
    const expand = (template: string, h: string): string => expandTokens(template, { h }).toLowerCase();
    const [hostName, ...others] = new Set(
      [...this.hostNames]
        .filter((template) => expand(template, known.alias) === known.hostName.toLowerCase())
        .map((template) => expand(template, alias)),
    );
    if (hostName === undefined || others.length > 0) return null;
    return !this.seesHostName || this.signatureOf(hostName) === this.signatureOf(known.hostName)
      ? hostName
      : null;
  }

  /** For a machine without OpenSSH: the lines under the `Host` lines that fit. `Match` blocks are left out. */
  directivesFor(alias: string): Directive[] {
    const fitting = new Set(this.hostLines.matching(alias));
    return this.blocks
      .filter((block) => block.conditions.every((condition) => fitting.has(condition)))
      .flatMap((block) => block.directives);
  }

  private addMatch(words: string[]): void {
    this.seesHostName = true;
    while (words.length > 0) {
      const criterion = words.shift()?.toLowerCase().replace(/^!/, '') ?? '';
      if (ALIKE_FOR_ALL.has(criterion)) continue;
      const argument = words.shift() ?? '';
      if (criterion === 'host' || criterion === 'originalhost')
        this.caselessTests.add(argument.toLowerCase().split(','), this.testCount++);
      else if (criterion === 'exec') this.provable &&= !HOST_TOKEN.test(argument);
      else this.provable &&= ['localuser', 'localnetwork', 'tagged', 'version'].includes(criterion);
    }
  }
}
