import type { Exchange, Header } from '../../drivers/log.ts';

const INTEGRITY = /\sintegrity=(?:"\s*sha\d[^"]*"|'\s*sha\d[^']*'|sha\d+-[^\s>]+)/gi;

/** Removes integrity attributes and CSP hashes, which would make the browser refuse code that redaction changed. */
export function withoutStaleHashes(before: Exchange[], after: Exchange[]): Exchange[] {
  const changed = after.filter(({ body }, index) => body && !before[index]?.body?.equals(body));
  const hasChangedCode = changed.some(({ type }) => type === 'script' || type === 'stylesheet');
  return after.map((exchange) => {
    const { type, body, responseHeaders } = exchange;
    if (type !== 'document' || !body) return exchange;
    const isStale = ({ name, value }: Header) =>
      name === 'content-security-policy' && /'sha\d+-/.test(value) && (hasChangedCode || changed.includes(exchange));
    return {
      ...exchange,
      body: hasChangedCode ? Buffer.from(body.toString('latin1').replace(INTEGRITY, ''), 'latin1') : body,
      responseHeaders: responseHeaders.filter((header) => !isStale(header)),
    };
  });
}
