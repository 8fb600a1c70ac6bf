import type { Judgement } from '../../shared/verdict';
import { memoised } from '../base/memoise';
import type { Process } from '../node/model/snapshot';
import type { NodeAllocations } from '../schedulers/evidence';
import { inferredOwnerDoubtsIn } from './inferred-owners';
import type { NamelessIds } from './nameless';
import type { Owner } from './owners';
import { judgement, type RuleContext } from './rule-context';

export function awaiting(what: string, job: string | null = null): Judgement {
  return judgement('unknown', 'awaiting-evidence', `Waiting for ${what}`, job);
}

export const NO_OWNER = judgement('unknown', 'unreadable', 'Its owner could not be read');
const NO_USER_NAME = awaiting("the node to look up its owner's name");
const NO_GROUP_NAME = awaiting('the node to look up its groups, one of which the policy may exempt');
const NO_ARGUMENTS = awaiting('its command line, which could change the verdict');
const NO_CONSOLE_STANDING = awaiting("sudo to say whether its account is another console's");
export const WIPED_ARGUMENTS = judgement(
  'unknown',
  'unreadable',
  'Its command line is empty, so it may be one that the policy exempts',
);

const NO_ANSWER = {
  none: null,
  searching: awaiting('the nodes to show which scheduler they run'),
  undecided: judgement(
    'unknown',
    'no-scheduler',
    'No scheduler was found; name one in the policy, or set "scheduler: none" to go by reservations alone',
  ),
  asking: judgement('unknown', 'scheduler-unavailable', 'No scheduler answers for this node'),
};

/** Each says why a rogue verdict cannot be given yet, or gives null if nothing stands in its way. */
export class Doubts {
  private readonly exemptsCommands: boolean;
  private readonly needsArguments: boolean;
  private readonly aboutInferredOwner: (process: Process, owner: Owner) => Judgement | null;
  private readonly refusal: (answer: NodeAllocations) => Judgement;

  constructor(
    private readonly context: RuleContext,
    private readonly nameless: NamelessIds,
  ) {
    const { policy, evidence } = context;
    this.aboutInferredOwner = inferredOwnerDoubtsIn(context, nameless);
    this.exemptsCommands = policy.exempt.executables.size + policy.exempt.patterns.length > 0;
    this.needsArguments =
      policy.ducc || this.exemptsCommands || evidence.answers.some(({ kind }) => kind === 'yarn');
    this.refusal = memoised(({ label, doubt }) =>
      doubt === null
        ? awaiting(`an answer from ${label} that is newer than the process`)
        : judgement('unknown', 'scheduler-unavailable', doubt),
    );
  }

  aboutProcess(process: Process, owner: Owner): Judgement | null {
    const { policy, snapshot } = this.context;
    if (owner.naming === 'pending') return NO_USER_NAME;
    if (policy.exempt.groups.size > 0) {
      if (process.gids.some((gid) => !snapshot.groupNames.has(gid))) return NO_GROUP_NAME;
      const doubt = this.nameless.exemptGroup(process);
      if (doubt) return doubt;
    }
    if (this.needsArguments && process.args === null) return NO_ARGUMENTS;
    if (this.exemptsCommands && process.args === '') return WIPED_ARGUMENTS;
    if (snapshot.otherConsoles?.get(process.pid) === 'pending') return NO_CONSOLE_STANDING;
    return this.nameless.exemptUser(owner) ?? this.aboutInferredOwner(process, owner);
  }

  /** An answer that was requested before the process was seen may be older than the process's job. */
  aboutAnswer(answer: NodeAllocations, firstSeenAt: number): Judgement | null {
    const { doubt, requestedAt } = answer;
    return doubt === null && requestedAt !== null && requestedAt >= firstSeenAt ? null : this.refusal(answer);
  }

  aboutSchedulers({ firstSeenAt }: Process): Judgement | null {
    const { mode, answers } = this.context.evidence;
    for (const answer of answers) {
      const doubt = this.aboutAnswer(answer, firstSeenAt);
      if (doubt) return doubt;
    }
    return mode === 'asking' && answers.length > 0 ? null : NO_ANSWER[mode];
  }
}
