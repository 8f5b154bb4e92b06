export const code = (text: string) => `\`${text}\``;

/** Descriptions are plain text, in which `<select>` or `*.host` must not turn into markup. */
export function plain(text: string): string {
  const isCode = (index: number) => index % 2 === 1;
  const parts = text.split(/(`[^`]+`)/);
  return parts.map((part, index) => (isCode(index) ? part : part.replace(/[\\<*]/g, '\\$&'))).join('');
}

export function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(header), `${'|---'.repeat(header.length)}|`, ...rows.map(line)].join('\n');
}

export function page(title: string, source: string, blocks: string[]): string {
  const notice = `<!-- Written by \`npm run docs\` from ${source}. Make changes there. -->`;
  return `${[`# ${title}`, notice, ...blocks].join('\n\n')}\n`;
}
