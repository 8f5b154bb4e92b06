import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { marked } from 'marked';

export const RESULTS_PAGE = fileURLToPath(new URL('../../../docs/results.md', import.meta.url));

const MAX_LINE_CHARS = 110;

/** By `tool.key`, what depends on the clock, the machine or a version. An example shows it as it once was. */
const VARYING = [
  /(?:Ms|At|Seen)$/,
  /\.(?:performance|slowRequests|settled|historyLength)$/,
  /^arc_status\.(?:health|browserVersion|version)$/,
  /^bug\.(?:browser|os|viewport|bytes|keyId|generator)$/,
  // Not every Chromium tells which tab is selected.
  /^(?:arc_status|list_tabs)\.isActive$|^switch_to_tab\.note$/,
];

export interface Example {
  heading: string;
  tool: string;
  args: object;
  result: Record<string, unknown>;
}

/** JSON that has as much on each line as fits. */
function layOut(value: unknown, indent: string, prefixChars: number): string {
  const isLeaf = typeof value !== 'object' || value === null;
  const flat = JSON.stringify(value, null, 1).replace(/,\n */g, ', ').replace(/\n */g, '');
  if (isLeaf || indent.length + prefixChars + flat.length <= MAX_LINE_CHARS) return flat;
  const inner = `${indent}  `;
  const lines: string[] = [];
  for (const [key, item] of Object.entries(value)) {
    const label = Array.isArray(value) ? '' : `${JSON.stringify(key)}: `;
    const part = label + layOut(item, inner, label.length);
    const joined = `${lines.at(-1)}, ${part}`;
    const sharesLine = label && lines.length > 0 && !joined.includes('\n') && joined.length <= MAX_LINE_CHARS;
    if (sharesLine) lines[lines.length - 1] = joined;
    else lines.push(inner + part);
  }
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  return `${open}\n${lines.join(',\n')}\n${indent}${close}`;
}

export function exchangeOf({ tool, args, result }: Example): string {
  // Nearly every result has the same tab, so only the tools that are about it show it.
  const shown = /_tab$|^open_url$/.test(tool) ? result : { ...result, tab: undefined };
  const json = (value: object, prefix: string) => prefix + layOut(JSON.parse(JSON.stringify(value)), '', prefix.length);
  return `${json(args, `> ${tool} `)}\n${json(shown, '< ')}`;
}

/** The page is the only record of its examples. */
export function examplesOnPage(): Example[] {
  const examples: Example[] = [];
  let heading = '';
  for (const token of marked.lexer(readFileSync(RESULTS_PAGE, 'utf8'))) {
    if (token.type === 'heading') heading = token.text;
    if (token.type !== 'code') continue;
    const [, tool, args, result] = /^> (\w+)(.*?)^< (.*)/ms.exec(token.text);
    examples.push({ heading, tool, args: JSON.parse(args), result: JSON.parse(result) });
  }
  return examples;
}

function lastingPartOf(example: Example): string {
  const varies = (key: string) => VARYING.some((pattern) => pattern.test(`${example.tool}.${key}`));
  const result = JSON.parse(JSON.stringify(example.result, (key, value) => (varies(key) ? undefined : value)));
  return exchangeOf({ ...example, result });
}

/** The new examples, but with the old one wherever the two differ only in what varies. */
export function refreshed(old: Example[], fresh: Example[]): Example[] {
  return fresh.map((example) => {
    const before = old.find(({ heading }) => heading === example.heading);
    return before && lastingPartOf(before) === lastingPartOf(example) ? before : example;
  });
}
