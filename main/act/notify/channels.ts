import type { NoticeKind } from '../../../shared/contract/notices';
import { type ChatSettings, isAddress, type NotifySettings } from '../../config/policy/notify-settings';

export const MAIL = 'mail';

export interface Channel {
  /** A chat is named by its number, since its URL is a secret. */
  name: string;
  /** It leads to the owner, and not only to the admins. */
  personal: boolean;
  /** Null for mail. */
  chat: ChatSettings | null;
}

export interface Letter {
  subject: string;
  body: string;
}

/** Why a message did not get through. */
export class DeliveryError extends Error {
  constructor(
    message: string,
    /** `never`: this message is refused for good. `later`: it is put off. `channel`: nothing gets through now. */
    readonly extent: 'never' | 'later' | 'channel',
  ) {
    super(message);
  }
}

export function allChannels({ mail, chat }: NotifySettings): Channel[] {
  return [
    ...(mail ? [{ name: MAIL, personal: true, chat: null }] : []),
    ...chat.map((each, index) => ({
      name: `${each.kind} ${index + 1}`,
      personal: each.direct || each.users !== undefined,
      chat: each,
    })),
  ];
}

/** Where a user's notice of this kind goes; with no user, where the admins' does. */
export function channelsFor(settings: NotifySettings, kind: NoticeKind, user: string | null): Channel[] {
  const { mail, addresses, admins } = settings;
  const mailsUsers = mail?.domain !== undefined || Object.keys(addresses).length > 0;
  return allChannels(settings).filter(({ chat, personal }) => {
    if (!chat) return user === null ? admins.length > 0 : mailsUsers;
    if (kind !== 'test' && chat.notices && !chat.notices.includes(kind)) return false;
    return user === null ? !personal : (chat.users?.includes(user) ?? true);
  });
}

/** None if the name makes no address. One in digits is a uid that the node could not name. */
export function addressesOf({ mail, addresses, admins }: NotifySettings, user: string | null): string[] {
  if (user === null) return admins;
  const listed = Object.hasOwn(addresses, user) ? addresses[user] : undefined;
  if (listed !== undefined) return [listed];
  if (mail?.domain === undefined || /^\d+$/.test(user)) return [];
  const domain = `@${mail.domain}`;
  return [user.toLowerCase().endsWith(domain.toLowerCase()) ? user : user + domain].filter(isAddress);
}
