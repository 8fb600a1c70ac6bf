/** In a request, the cluster that it is for. In a reply that covers several, the cluster that a row is of. */
export interface InCluster {
  cluster?: string;
}

/** zod types an input with no fields as one that may have none. */
export type WithCluster<Input> = string extends keyof Input ? InCluster : Input & InCluster;

/** In a reply that covers several clusters, an id starts with its cluster's name, which has no slash. */
export function qualified(cluster: string, id: string): string {
  return `${cluster}/${id}`;
}

export function splitQualified(text: string): InCluster & { id: string } {
  const [, cluster, id = text] = /^([\p{L}\p{N} ._-]+)\/(.*)$/su.exec(text) ?? [];
  return { cluster, id };
}

/** "n01", or "alpha/n01" where several clusters are on show. */
export function placeOf({ cluster, host }: InCluster & { host: string }): string {
  return cluster === undefined ? host : qualified(cluster, host);
}
