import { isDeepStrictEqual } from 'node:util';
import type { Origin } from '../../../shared/contract/rogues';
import type { NodeModel } from '../../node/model/node-model';
import type { TrackedProcess } from '../../node/model/process-columns';
import { keyOf } from '../../node/model/process-keys';
import type { Process } from '../../node/model/snapshot';
import { plainFailureOf } from '../../node/transport/plain-failure';
import type { Connection } from '../../node/transport/transport';
import { readSigns } from '../../schedulers/detect';
import { NodeFindings } from '../findings';
import type { Wanted } from '../fleet';
import type { NodeVerdicts } from '../watch/node-verdicts';
import type { ReconnectingNode } from '../watch/reconnecting-node';
import { excerptOf, processesToShow, withKeys } from './excerpt';
import type { Assignment, Excerpt, FrameUpdate, LinkFacts, NodeUpdate } from './protocol';

/** A scheduler's daemon may start after its node was first seen. */
const SIGNS_EVERY_MS = 30_000;

/** Turns one live node into the plain data that the coordinator gets. */
export class NodePublisher {
  wanted: Wanted;
  private formerRogues: readonly string[];
  private traced = new Set<Process>();
  private link: { model: NodeModel; facts: LinkFacts; partlyVisible: string | null; signsAt: number } | null =
    null;
  private findings: NodeFindings | null = null;
  private shown: { basis: unknown[]; processes: TrackedProcess[] } | null = null;

  constructor(
    readonly node: ReconnectingNode,
    private readonly assignment: Pick<Assignment, 'id' | 'wanted' | 'formerRogues'>,
    private readonly share: (connection: Connection) => number,
  ) {
    this.wanted = assignment.wanted;
    this.formerRogues = assignment.formerRogues;
  }

  traceOrigin(pid: number): void {
    const process = this.node.snapshot?.processes.get(pid);
    if (!process) return;
    this.traced.add(process);
    this.node.originOf(process);
  }

  update(): NodeUpdate {
    const { state, failure, snapshot, verdicts, connection } = this.node;
    const update: NodeUpdate = { id: this.assignment.id, state };
    if (failure) update.failure = plainFailureOf(failure);
    if (!snapshot || !verdicts || !connection) {
      this.link = this.shown = this.findings = null;
      return update;
    }
    const link = this.changedLink(snapshot, connection);
    if (link) update.link = link;
    update.frame = this.frameOf(snapshot, verdicts);
    return update;
  }

  private changedLink(model: NodeModel, connection: Connection): LinkFacts | null {
    const { facts, privilege, initStartSeconds, receivedAt, userNames } = model;
    const loginName = userNames.get(facts.loginUid) ?? null;
    const known = this.link?.model === model ? this.link : null;
    const isCurrent =
      known?.facts.privilege === privilege &&
      known.facts.loginName === loginName &&
      known.partlyVisible === facts.partlyVisible &&
      !known.facts.signs.incomplete &&
      receivedAt < known.signsAt + SIGNS_EVERY_MS;
    if (isCurrent) return null;
    const { mounts: _, ...plainFacts } = facts;
    const link: LinkFacts = {
      connection: known?.facts.connection ?? this.share(connection),
      localAddress: connection.localAddress ?? null,
      facts: plainFacts,
      privilege,
      initStartSeconds,
      loginName,
      signs: readSigns(model),
    };
    this.link = { model, facts: link, partlyVisible: facts.partlyVisible, signsAt: receivedAt };
    return isDeepStrictEqual(link, known?.facts) ? null : link;
  }

  private frameOf(model: NodeModel, verdicts: NodeVerdicts): FrameUpdate {
    const frame: FrameUpdate = {
      frame: model.frame,
      requestedAt: model.requestedAt,
      receivedAt: model.receivedAt,
      sampledAt: model.sampledAt,
      uptimeSeconds: model.uptimeSeconds,
      newestStartTicks: model.newestStartTicks,
      usage: model.usage,
      counts: verdicts.counts,
      undecided: verdicts.undecided,
      suggestedLoginNode: verdicts.suggestedLoginNode,
      policySerial: verdicts.policySerial,
      evidenceSerial: verdicts.evidence.serial,
    };
    const { overLimitSince } = verdicts.carried;
    if (overLimitSince.size > 0) frame.overLimitSince = overLimitSince;
    if (this.findings?.model !== model) this.findings = new NodeFindings(model);
    const findings = this.findings.update(verdicts.judgements);
    if (findings.length > 0) frame.findings = findings;
    const excerpt = this.excerpt(model, verdicts);
    if (excerpt) frame.excerpt = excerpt;
    return frame;
  }

  private excerpt(model: NodeModel, verdicts: NodeVerdicts): Excerpt | null {
    const { wanted } = this;
    const { judgements, rogues, carried } = verdicts;
    const isWanted = wanted.all || wanted.keys.length + wanted.sessions.length > 0;
    if (!isWanted && rogues.length + this.formerRogues.length === 0) {
      this.shown = null;
      return null;
    }
    const basis = [model, model.table.revision, rogues, wanted];
    if (!this.shown || basis.some((part, index) => part !== this.shown?.basis[index])) {
      const inDoubt = withKeys(model.processes, this.formerRogues).filter(
        (process) => judgements.get(process)?.verdict === 'unknown',
      );
      const suspects = [...rogues, ...inDoubt];
      this.formerRogues = suspects.map(keyOf);
      this.shown = { basis, processes: processesToShow(model.processes, suspects, wanted) };
    }
    return {
      ...excerptOf(model, this.shown.processes),
      origins: this.origins(model),
      wanted,
      carried: wanted.all ? carried : null,
    };
  }

  private origins({ processes }: NodeModel): Map<number, Origin | null> {
    this.traced = new Set([...this.traced].filter((process) => processes.get(process.pid) === process));
    return new Map([...this.traced].map((process) => [process.pid, this.node.originOf(process)]));
  }
}
