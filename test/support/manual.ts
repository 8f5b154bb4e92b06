import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { marked } from 'marked';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const pagesIn = (folder: string) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));

export const PAGES = ['.', 'docs', 'docs/internals', 'skills/arc-control'].flatMap(pagesIn);

export const read = (path: string) => readFileSync(join(ROOT, path), 'utf8').replaceAll('\r\n', '\n');

/** The page's Markdown tokens of one type, at any depth. */
export function tokensOf(page: string, type: string) {
  const found = [];
  marked.walkTokens(marked.lexer(read(page)), (token) => {
    if (token.type === type) found.push(token);
  });
  return found;
}

export const textsOf = (page: string, type: 'code' | 'codespan' | 'heading'): string[] =>
  tokensOf(page, type).map(({ text }) => text);

/** The rows, as cells, of the page's tables whose first column has this heading. */
export const rowsOf = (page: string, heading: string) =>
  tokensOf(page, 'table')
    .filter(({ header }) => header[0].text === heading)
    .flatMap(({ rows }) => rows);

export const codeIn = (cell): string[] => cell.tokens.filter(({ type }) => type === 'codespan').map(({ text }) => text);
