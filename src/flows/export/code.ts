/** Surrounds the name of a variable or a secret in a step's text, until that text becomes code. */
const MARK = '\0';

export const markVariable = (name: string) => `${MARK}${name}${MARK}`;
export const hasVariable = (text: string) => text.includes(MARK);

export function stringLiteral(text: string): string {
  return `'${JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
}

/** The code for a step's text, with its variables read from the environment. */
export function textCode(value: unknown): string {
  const pieces = String(value)
    .split(MARK)
    .map((piece, index) => (index % 2 === 1 ? variableCode(piece) : piece && stringLiteral(piece)));
  return pieces.filter(Boolean).join(' + ') || "''";
}

export function variableCode(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? `process.env.${name}` : `process.env[${stringLiteral(name)}]`;
}

/** An object literal of the entries that are set, or nothing if none is. The values must be code already. */
export function objectCode(entries: Record<string, string | number | boolean | undefined>): string | undefined {
  const set = Object.entries(entries).filter(([, value]) => value !== undefined);
  return set.length > 0 ? `{ ${set.map(([name, value]) => `${name}: ${value}`).join(', ')} }` : undefined;
}

export function callCode(callee: string, ...args: (string | undefined)[]): string {
  return `${callee}(${args.filter((arg) => arg !== undefined).join(', ')})`;
}
