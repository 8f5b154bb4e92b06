import { asciiJson } from '../../../core/text.ts';
import { changes, reads } from './operations.ts';
import type { Line, Refusal, Reply, Request } from './protocol.ts';

class Halt extends Error {
  constructor(readonly reason: Refusal['reason']) {
    super(String(reason));
  }
}

/** Made anew for each request, since a kept one may go stale when Arc restarts. */
function findArc(): Arc {
  try {
    return Application('Arc');
  } catch {
    throw new Halt('not-installed');
  }
}

function dispatch({ name, args, expires }: Request, onSending?: () => void): Reply {
  let wasSent = false;
  function commit(): void {
    if (Date.now() > expires) throw new Halt('expired');
    onSending?.();
    wasSent = true;
  }

  try {
    const arc = findArc();
    // Any event would launch Arc.
    if (name !== 'launch' && !arc.running()) throw new Halt('not-running');
    const operation = { ...reads(arc), ...changes(arc, commit) }[name] as (args: unknown) => unknown;
    const value = operation(args);
    return { value, wasSent };
  } catch (error) {
    const { errorNumber, message } = error as Error & { errorNumber?: number };
    return { refusal: { reason: error instanceof Halt ? error.reason : (errorNumber ?? 'bug'), message }, wasSent };
  }
}

/** Blocks until input comes, and gives nothing at its end. Input is ASCII, so no chunk splits a character. */
function readChunk(): string | undefined {
  const data = $.NSFileHandle.fileHandleWithStandardInput.availableData;
  if (Number(data.length) === 0) return undefined;
  return $.NSString.alloc.initWithDataEncoding(data, $.NSUTF8StringEncoding).js;
}

function* readRequests(): Generator<Request> {
  let unfinished = '';
  for (let chunk = readChunk(); chunk !== undefined; chunk = readChunk()) {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) yield JSON.parse(line);
  }
}

function write(line: Line): void {
  const data = $(`${asciiJson(line)}\n`).dataUsingEncoding($.NSUTF8StringEncoding);
  $.NSFileHandle.fileHandleWithStandardOutput.writeData(data);
}

/** Answers requests until the input ends, as it does when the server dies. */
export function serve(): void {
  ObjC.import('Foundation');
  write('ready');
  for (const request of readRequests()) write(dispatch(request, () => write('sending')));
}

/** Answers one request as the script's value, which osascript prints at exit. */
export function serveOnce(): string | undefined {
  ObjC.import('Foundation');
  const [request] = readRequests();
  return request && asciiJson(dispatch(request));
}
