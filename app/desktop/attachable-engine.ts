import { z } from 'zod';
import { attach, type Attachment } from '../../main/engine/attach/attach';
import type { Engine } from '../../main/engine/engine-api';
import { Prompts } from '../../main/engine/prompts';
import { routes } from '../../shared/contract';
import { attachRoutes } from '../../shared/contract/desktop';
import type { Reply, Route } from '../../shared/contract/route';
import type { Session } from '../../shared/contract/session';
import { messageOf } from '../../shared/errors';

interface Service {
  host: string;
  attachment: Attachment;
  /** Its last answer, so that a lost link leaves the cluster on show, and stale. */
  session: Session | null;
  /** Which of its clusters the window shows, if it has several. */
  viewed?: string;
  asking: Promise<void> | null;
}

function isAction(name: string): boolean {
  return (routes as Record<string, Route | undefined>)[name]?.effect === 'action';
}

/** The app's own engine, or in its place a running service. Saved clusters and SSH prompts stay local. */
export class AttachableEngine {
  private readonly prompts = new Prompts();
  private service: Service | null = null;

  constructor(
    private readonly local: Engine,
    private readonly readOnly: boolean,
  ) {}

  async dispatch(name: string, input: unknown): Promise<Reply<unknown>> {
    if (name === 'desktop.attach') return this.attach(input);
    if (name === 'session.get') return this.session(routes[name].input.safeParse(input).data?.cluster);
    if (name === 'session.answer') return this.answer(input);
    if (this.service === null || name.startsWith('session.')) {
      const reply = await this.local.dispatch(name, input);
      if (reply.ok && (name === 'session.open' || name === 'session.close')) await this.detach();
      return reply;
    }
    if (this.readOnly && isAction(name))
      return { ok: false, code: 'read-only', message: 'This console is read-only' };
    return this.service.attachment.dispatch(name, input);
  }

  async close(): Promise<void> {
    this.prompts.declineAll();
    await Promise.all([this.detach(), this.local.close()]);
  }

  private async attach(input: unknown): Promise<Reply<null>> {
    const parsed = attachRoutes['desktop.attach'].input.safeParse(input);
    if (!parsed.success) return { ok: false, code: 'bad-input', message: z.prettifyError(parsed.error) };
    try {
      const attachment = await attach({ ...parsed.data, ask: this.prompts.ask });
      const service: Service = { host: parsed.data.host, attachment, session: null, asking: null };
      await this.askForSession(service);
      await this.close();
      this.service = service;
      return { ok: true, value: null };
    } catch (error) {
      return { ok: false, code: 'failed', message: messageOf(error) };
    }
  }

  private async detach(): Promise<void> {
    const { service } = this;
    this.service = null;
    await service?.attachment.close();
  }

  private async askForSession(service: Service): Promise<void> {
    const reply = await service.attachment.dispatch('session.get', { cluster: service.viewed });
    if (reply.ok) service.session = reply.value as Session;
    service.asking = null;
  }

  private async session(viewed: string | undefined): Promise<Reply<Session>> {
    const reply = await this.local.call('session.get', { cluster: this.service ? undefined : viewed });
    if (!reply.ok) return reply;
    const own = { ...reply.value, prompts: [...this.prompts.list(), ...reply.value.prompts] };
    const { service } = this;
    if (service) service.viewed = viewed;
    // Not awaited: the link may be waiting for the answer to a prompt that this very reply carries.
    if (service) service.asking ??= this.askForSession(service);
    if (!service?.session?.cluster) return { ok: true, value: own };

    const { cluster, clusters, readOnly, notices } = service.session;
    const shown = {
      ...cluster,
      id: `${service.host} ${cluster.id}`,
      name: `${cluster.name} on ${service.host}`,
    };
    return {
      ok: true,
      value: { ...own, cluster: shown, clusters, readOnly: own.readOnly || readOnly, notices },
    };
  }

  private answer(input: unknown): Promise<Reply<unknown>> {
    const { data } = routes['session.answer'].input.safeParse(input);
    if (data) this.prompts.answer(data.id, data.values);
    return this.local.dispatch('session.answer', input);
  }
}
