import { z } from 'zod';
import type { InCluster } from '../in-cluster';
import { route } from './route';

/** What an owner is told of: a deadline, a signal, a limit, or a match of a `notify` rule. */
export const OWNER_NOTICE_KINDS = ['warning', 'reaped', 'limit', 'notice'] as const;
export type OwnerNoticeKind = (typeof OWNER_NOTICE_KINDS)[number];

export const NOTICE_KINDS = [...OWNER_NOTICE_KINDS, 'digest'] as const;
export type NoticeKind = (typeof NOTICE_KINDS)[number] | 'test';

/** For so long a message is tried, and one that has failed can be tried again. */
export const GIVE_UP_MS = 3 * 86_400_000;

/** One message on one channel, and what has become of it. */
export interface Delivery extends InCluster {
  id: string;
  kind: NoticeKind;
  /** Null for a message to the admins. */
  user: string | null;
  /** `mail`, or a chat by its kind and number, as in `slack 1`. Never a URL. */
  channel: string;
  /** The addresses of a mail. Null for a chat, and until the first attempt. */
  to: string | null;
  /** `sent`: the server accepted it. `simulated`: the demo's, which goes nowhere. */
  state: 'waiting' | 'sent' | 'failed' | 'simulated';
  subject: string | null;
  attempts: number;
  createdAt: number;
  /** When it was sent or given up; while it waits, when it is next tried. */
  at: number;
  /** Why the last attempt failed. */
  detail: string | null;
}

export interface DeliveryList {
  /** Those that the policy has now. */
  channels: string[];
  /** Newest first. */
  rows: Delivery[];
  more: boolean;
}

export interface NoticePreview {
  /** Where it would go, in words. */
  goesTo: string[];
  subject: string;
  body: string;
}

/** What one request did to one user's work on one node. */
export interface Story {
  id: string;
  cluster: string;
  host: string;
  at: number;
  /** A person, or `policy:` and a rule's name. */
  operator: string;
  /** The first of `processCount`. None for a limit. */
  processes: { pid: number; args: string | null; outcome: string }[];
  processCount: number;
  reasons: string[];
  evidence: string[];
  /** Oldest first. */
  steps: { at: number; text: string }[];
  notices: Delivery[];
}

export interface Why {
  user: string;
  /** Newest first. */
  stories: Story[];
  /** There are earlier ones. */
  more: boolean;
  /** What could not be read. */
  gaps: string[];
}

const name = z.string().trim().min(1).max(256);

export const whySchema = z.strictObject({
  user: name,
  job: name.optional(),
  pid: z.int().min(1).optional(),
  since: z.number().optional(),
  limit: z.int().min(1).max(1000).default(20),
});
export type WhyQuery = z.output<typeof whySchema>;

export const noticesRoutes = {
  'notices.list': route(
    'query',
    z.strictObject({ user: name.optional(), limit: z.int().min(1).max(10_000).default(500) }),
  ).returns<DeliveryList>(),
  // In the policy's wording, about made-up processes. The digest is the true one. Nothing is sent.
  'notices.preview': route(
    'query',
    z.strictObject({ kind: z.enum(NOTICE_KINDS).default('warning'), user: name.default('alice') }),
  ).returns<NoticePreview>(),
  // To where this user's notices go, or else the digest. Answers once each channel has been tried.
  'notices.test': route('action', z.strictObject({ user: name.optional() })).returns<Delivery[]>(),
  // Tries now all that waits, and what has failed in the last three days. Answers with those.
  'notices.retry': route('action', z.strictObject({})).returns<Delivery[]>(),
  // Only what was done to this user's work.
  'why.user': route('query', whySchema).returns<Why>(),
};
