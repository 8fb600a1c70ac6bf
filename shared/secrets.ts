export const MASK = '***';

/** The end of a name whose value is a secret. `--max-tokens` and `--password-file` end otherwise. */
const NAME = String.raw`(?:token|pass(?:word|wd|phrase)|[-_.](?:pass|pwd)|secret|credentials?|(?:api|access|secret|private|account|license)[-_]?key|authorization|[?&](?:sig|signature|key))`;
const VALUE = String.raw`(?<=")[^"]+|(?<=')[^']+|[^\s"']+`;
const SCHEME = String.raw`(?:(?:bearer|basic|token) )?`;

/** Each keeps its first group and masks what follows. None looks back more than a bounded way. */
const USUAL = [
  String.raw`(${NAME}\\?["']?(?:=|: ?)\\?["']?${SCHEME})(?:${VALUE})`,
  String.raw`(${NAME}(?<=(?:^|\s)--?[\w.-]{1,80}) +["']?)(?!--)(?:${VALUE})`,
  String.raw`(\bbearer +)[\w.~+/=-]{8,}`,
  String.raw`(://[^\s/:@]{0,200}:)[^\s/]{1,500}(?=@)`,
  String.raw`(\bhttps?://)[^\s/:@]{16,500}(?=@)`,
  String.raw`(\bcurl\b.{0,500}? (?:-u|--user)[ =]?["']?[^\s:]{1,200}:)[^\s"']+`,
].map((source) => new RegExp(source, 'gi'));
/** Here `-P` is a port, and a `-p` with nothing after it asks. */
const SHORT_OPTIONS = /(\b(?:mysql\w{0,10}|mariadb)\b.{0,500}? -p|\bsshpass -p ?)\S+/g;
const MAY_HOLD_ONE = /token|pass|pwd|secret|credential|key|auth|sig|bearer|@|curl|mysql|mariadb/i;

/** Masks passwords, tokens and credentials in URLs, in a command line or in text that quotes one. */
export function maskUsualSecrets(text: string): string {
  if (!MAY_HOLD_ONE.test(text)) return text;
  return [...USUAL, SHORT_OPTIONS].reduce((masked, pattern) => masked.replace(pattern, `$1${MASK}`), text);
}
