import type { Position, ScriptMap } from './script-map.ts';

const PLACE = String.raw`(?<url>(?:https?|file)://\S+):(?<line>\d+):(?<column>\d+)`;
const V8_FRAME = new RegExp(String.raw`^(?<start>\s*at (?:async )?)(?:(?<name>[^()]*) \()?${PLACE}\)?$`);
const WEBKIT_FRAME = new RegExp(`^(?:(?<name>[^@/]*)@)?${PLACE}$`);

export interface StackFrame extends Position {
  /** What V8 writes before the name. WebKit's frames have none. */
  start?: string;
  name?: string;
  url: string;
}

export function parseFrame(text: string): StackFrame | undefined {
  const { start, name, url, line, column } = (V8_FRAME.exec(text) ?? WEBKIT_FRAME.exec(text))?.groups ?? {};
  return url ? { start, name, url, line: Number(line), column: Number(column) } : undefined;
}

/** Rewrites each frame that has a map, in the format that it came in. */
export function rewriteStack(stack: string, mapOf: (url: string) => ScriptMap | undefined): string {
  const lines = stack.split('\n');
  const frames = lines.map(parseFrame);
  const rewritten = frames.map((frame, index) => {
    const place = frame && mapOf(frame.url)?.placeOf(frame);
    if (!place) return lines[index];
    const caller = frames[index + 1];
    const name = (frame.name && caller && mapOf(caller.url)?.nameCalledAt(caller, frame.name)) || frame.name;
    if (frame.start === undefined) return `${name ?? ''}@${place}`;
    return name ? `${frame.start}${name} (${place})` : `${frame.start}${place}`;
  });
  return rewritten.join('\n');
}
