export interface UnknownHostKey {
  host: string;
  keyType: string;
  fingerprint: string;
}

export type Question = (
  | { kind: 'secret'; title: string; fields: { label: string; echo: boolean }[] }
  | { kind: 'host-keys'; keys: UnknownHostKey[] }
) & {
  /** The id of the site file's cluster that asks. */
  cluster?: string;
};

/** `isRepeat`: the last answer was refused. */
export type Prompt = Question & { id: string; isRepeat?: true };

/** For a secret, one value a field; for host keys, the fingerprints to trust. Null declines. */
export type Ask = (question: Question) => Promise<string[] | null>;
