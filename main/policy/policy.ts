export interface Policy {
  minAgeMs: number;
}
