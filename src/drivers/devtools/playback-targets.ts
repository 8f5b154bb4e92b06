import { exportsOf } from '../../core/bundles.ts';
import { ignore } from '../../core/errors.ts';
import { source as geolocationBundle } from '../../generated/page-geolocation.ts';
import { source as playbackBundle } from '../../generated/page-playback.ts';
import type { SocketEvent, SocketRequest } from '../../page/playback/sockets.ts';
import type { Emulation } from '../overrides.ts';
import { AUTO_ATTACH, onChild } from './auto-attach.ts';
import { decode } from './bodies.ts';
import { emulateEnvironment, emulateScreen, resolveEmulation } from './overrides/emulation.ts';
import type { Connection, Session } from './puppeteer.ts';

const BINDING = 'arcControlSocket';

/** The server's end of a socket. */
export interface SocketPeer {
  receive(data: Buffer): void;
  close(): void;
}

export type SocketServer = (url: string, deliver: (event: SocketEvent) => void) => SocketPeer;

export interface Conditions {
  emulation?: Emulation;
  /** How far the pages' clock is ahead of the real one. */
  clockOffsetMs?: number;
  /** Takes the place of the network for every WebSocket. */
  connect?: SocketServer;
}

function serveSockets(session: Session, connect: SocketServer): void {
  const peers = new Map<string, SocketPeer>();
  session.on('Runtime.bindingCalled', ({ name, payload, executionContextId: contextId }) => {
    if (name !== BINDING) return;
    const deliverTo = (id: number) => (event: SocketEvent) => {
      const expression = `globalThis[Symbol.for('${BINDING}')](${Number(id)}, ${JSON.stringify(event)})`;
      session.send('Runtime.evaluate', { expression, contextId }).catch(ignore);
    };
    try {
      const request: SocketRequest = JSON.parse(payload);
      const key = `${contextId} ${request.id}`;
      if (request.kind === 'open') peers.set(key, connect(request.url, deliverTo(request.id)));
      else if (request.kind === 'close') peers.get(key)?.close();
      else peers.get(key)?.receive(decode(request.data, request.isBinary));
    } catch {
      // The page can call the binding too, with anything.
    }
  });
  // A document in a new process may get the id of an earlier one.
  session.on('Runtime.executionContextsCleared', () => {
    for (const peer of peers.values()) peer.close();
    peers.clear();
  });
  session.send('Runtime.enable').catch(ignore);
  session.send('Runtime.addBinding', { name: BINDING }).catch(ignore);
}

function scriptFor({ emulation, clockOffsetMs, connect }: Conditions, hasDocuments: boolean): string {
  const place = hasDocuments && emulation?.geolocation;
  const calls = [
    clockOffsetMs !== undefined && `${exportsOf(playbackBundle)}.shiftClock(${clockOffsetMs})`,
    connect && `${exportsOf(playbackBundle)}.playSockets('${BINDING}')`,
    place && `${exportsOf(geolocationBundle)}.moveTo(${JSON.stringify(place)})`,
  ];
  return calls.filter(Boolean).join(';');
}

/** Sets the conditions in every tab, frame and worker of a browser of our own, before its first script runs. */
export async function applyConditions(connection: Connection, conditions: Conditions): Promise<void> {
  const { emulation, connect } = conditions;
  if (Object.values(conditions).every((condition) => condition === undefined)) return;
  const resolved = emulation && (await resolveEmulation(emulation));
  const hasScreen = resolved !== undefined && Boolean(resolved.emulation.width ?? resolved.emulation.height);

  // The commands are not awaited, as a target answers some of them only once it runs.
  function follow(session: Session, { type }: { type: string }): boolean {
    const hasDocuments = type === 'page' || type === 'iframe';
    if (!hasDocuments && !type.endsWith('worker')) return false;
    onChild(session, (child, target) => target.type !== 'service_worker' && follow(child, target));
    const source = scriptFor(conditions, hasDocuments);
    if (connect) serveSockets(session, connect);
    // Targets that share a process refuse a second locale, and already have the first.
    void Promise.allSettled([
      session.send('Target.setAutoAttach', AUTO_ATTACH),
      emulation?.network && session.send('Network.enable'),
      resolved && emulateEnvironment(session, resolved),
      type === 'page' && hasScreen && emulateScreen(session, resolved),
      hasDocuments && session.send('Page.enable'),
      hasDocuments
        ? session.send('Page.addScriptToEvaluateOnNewDocument', { source, runImmediately: true })
        : session.send('Runtime.evaluate', { expression: source }),
    ]);
    return true;
  }

  const { sessionId } = await connection.send('Target.attachToBrowserTarget');
  const browser = connection.session(sessionId) as Session;
  onChild(browser, follow);
  await browser.send('Target.setAutoAttach', AUTO_ATTACH);
}
