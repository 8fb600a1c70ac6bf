import type { StandIn } from './script-run';

/** Answers as main/fleet/watch/login-lookup.sh does. The addresses are from a range kept for documentation. */
export const logins: StandIn = ({ variables: { sessions = '' }, print }) => {
  print(sessions.split(' ').map((id) => `session ${id} Service=sshd RemoteHost=192.0.2.${id}`));
  return 0;
};
