/** People and policies give a user by name or by uid. */
export function namesUser(given: string, { user, uid }: { user: string; uid: number | null }): boolean {
  return given === user || given === String(uid);
}
