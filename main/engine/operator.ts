import { userInfo } from 'node:os';

/** Who the audit log names for this process: the person behind `sudo`, if it was started through it. */
export function localOperator(
  { username, uid }: { username: string; uid: number } = userInfo(),
  person = process.env.SUDO_USER,
): string {
  if (!person || person === username || !/^[^\p{C}]{1,100}$/u.test(person)) return username;
  // Anyone can set the variable, so the account stays in sight unless it could write any log anyway.
  return uid === 0 ? person : `${person} (as ${username})`;
}
