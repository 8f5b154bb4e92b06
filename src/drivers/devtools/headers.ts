import { excerpt } from '../../core/excerpt.ts';
import type { Protocol } from './puppeteer.ts';

export function boundedHeaders(headers: Protocol.Network.Headers): Record<string, string> {
  const entries = Object.entries(headers).filter(([name]) => !name.startsWith(':'));
  return Object.fromEntries(entries.slice(0, 50).map(([name, value]) => [name.toLowerCase(), excerpt(value, 500)]));
}
