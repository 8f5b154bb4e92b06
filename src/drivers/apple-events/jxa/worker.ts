import { asciiJson } from '../../../core/text.ts';
import type { App } from './dictionary.ts';
import { Aborted, requireVerb } from './errors.ts';
import { operationsOf } from './operations.ts';
import type { Instance, Line, Reply, Request } from './protocol.ts';
import { isCurrent, SYSTEM_OPERATIONS } from './system.ts';
import type { Verbs } from './verbs.ts';

/** JXA gives `length` as a string. */
type NSData = { length: string };
type NSString = { js: string; dataUsingEncoding(encoding: number): NSData };

declare function Application(name: string): App;
declare const ObjC: { import(framework: 'Foundation'): void };
declare const $: {
  (text: string): NSString;
  NSUTF8StringEncoding: number;
  NSString: { alloc: { initWithDataEncoding(data: NSData, encoding: number): NSString } };
  NSFileHandle: {
    fileHandleWithStandardInput: { availableData: NSData };
    fileHandleWithStandardOutput: { writeData(data: NSData): void };
  };
};

type VerbsOf = (app: App, instance?: Instance) => Verbs;

/** Each request gets a new one, since a kept one may go stale when the app restarts. */
function findApp(name: string): App {
  try {
    return Application(name);
  } catch {
    throw new Aborted('not-installed');
  }
}

function findOperation(verbsOf: VerbsOf, { appName, instance, name }: Request, commit: () => void) {
  if (name === 'idleMs' || name === 'notify') return SYSTEM_OPERATIONS[name];
  const app = findApp(appName);
  if (!app.running()) {
    // Any event would launch the app.
    if (name !== 'launch') throw new Aborted('not-running');
  } else if (instance === null || (instance && !isCurrent(instance))) {
    throw new Aborted('other-instance');
  }
  const { reads, changes } = operationsOf(app, appName, verbsOf(app, instance ?? undefined), commit);
  return requireVerb({ ...reads, ...changes }[name]);
}

function dispatch(verbsOf: VerbsOf, request: Request, onSending?: () => void): Reply {
  let wasSent = false;
  function commit(): void {
    if (Date.now() > request.expires) throw new Aborted('expired');
    onSending?.();
    wasSent = true;
  }

  try {
    const operation = findOperation(verbsOf, request, commit) as (args: unknown) => unknown;
    const value = operation(request.args);
    return { value, wasSent };
  } catch (error) {
    const { errorNumber, message } = error as Error & { errorNumber?: number };
    return { error: { reason: error instanceof Aborted ? error.reason : (errorNumber ?? 'bug'), message }, wasSent };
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

/** The two ways in which osascript runs a dialect. `Dictionary` is the app, with the members that the dialect uses. */
export function createWorker<Dictionary extends App>(verbsOf: (app: Dictionary, instance?: Instance) => Verbs) {
  return {
    /** Answers requests until the input ends, as it does when the server dies. */
    serve(): void {
      ObjC.import('Foundation');
      write('ready');
      for (const request of readRequests()) write(dispatch(verbsOf as VerbsOf, request, () => write('sending')));
    },
    /** Answers one request as the script's value, which osascript prints at exit. */
    serveOnce(): string | undefined {
      ObjC.import('Foundation');
      const [request] = readRequests();
      return request && asciiJson(dispatch(verbsOf as VerbsOf, request));
    },
  };
}
