import { extname, isAbsolute } from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { exact, flag, name, selector, timeout } from '../fields.ts';
import { defineTabTool } from '../targeting.ts';

const EXTENSIONS = ['csv', 'md', 'txt', 'html', 'png', 'jpeg', 'pdf'] as const;
const OTHER_SPELLINGS = new Map(Object.entries({ jpg: 'jpeg', htm: 'html', markdown: 'md' }));

export type FileFormat = (typeof EXTENSIONS)[number];

function formatOf(path: string): FileFormat {
  const extension = extname(path).slice(1).toLowerCase();
  const format = EXTENSIONS.find((known) => known === (OTHER_SPELLINGS.get(extension) ?? extension));
  if (format && !path.endsWith('/')) return format;
  throw new ToolError(
    'invalid_arguments',
    `path must end in one of .${EXTENSIONS.join(', .')}, which gives the format.`,
  );
}

export const savePage = defineTabTool({
  name: 'save_page',
  description:
    'Save the page or an element to an absolute path ending in csv, md, txt, html, png, jpeg or pdf. confirm allows overwriting.',
  kind: 'script',
  shape: {
    path: name(),
    selector: selector.optional(),
    exact,
    all_rows: flag(),
    confirm: flag(),
    timeout_ms: timeout(30_000),
  },
  check({ path, all_rows }) {
    if (!isAbsolute(path)) throw new ToolError('invalid_arguments', `${path} is not an absolute path.`);
    if (formatOf(path) !== 'csv' && all_rows) {
      throw new ToolError('invalid_arguments', 'all_rows needs a path that ends in .csv.');
    }
  },
  async handler({ path, selector, exact, all_rows, confirm, timeout_ms }, tab, call) {
    const { saveTo } = await import('./saving.ts');
    const request = { format: formatOf(path), selector, exact, allRows: all_rows, timeoutMs: timeout_ms };
    return saveTo(path, request, confirm, tab, call);
  },
});
