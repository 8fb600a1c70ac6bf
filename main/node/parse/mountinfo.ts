export interface Mount {
  /** The folder of the file system that appears at `point`. */
  root: string;
  point: string;
  type: string;
  options: string[];
}

const unescapeOctal = (text: string): string =>
  text.replace(/\\([0-7]{3})/g, (_, digits: string) => String.fromCharCode(parseInt(digits, 8)));

/** One line of /proc/self/mountinfo. */
export function parseMount(line: string): Mount | null {
  const fields = line.split(' ');
  const [root, point] = fields.slice(3);
  const divider = fields.indexOf('-', 6);
  const [type, , options] = fields.slice(divider + 1);
  if (divider < 0 || root === undefined || point === undefined || type === undefined) return null;
  return { root: unescapeOctal(root), point: unescapeOctal(point), type, options: options?.split(',') ?? [] };
}
