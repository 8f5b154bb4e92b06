import { withoutOwnViolations } from '../diagnosis/violations.ts';

const ownScripts = new WeakSet<Node>();

/** Runs source in the page's own world through a script element. Returns false if the page's CSP blocked it. */
export function injectScript(source: string): boolean {
  const script = document.createElementNS('http://www.w3.org/1999/xhtml', 'script');
  ownScripts.add(script);
  withoutOwnViolations(() => {
    script.append(`document.currentScript.dataset.ran='1';${source}`);
    // A document has no element at all after `document.open()`.
    (document.documentElement ?? document).append(script);
    script.remove();
  });
  return script.dataset.ran !== undefined;
}

/** Whether a change of the DOM is only the coming or going of a script element of ours. */
export function isOwnMutation({ target, addedNodes, removedNodes }: MutationRecord): boolean {
  return ownScripts.has(addedNodes[0] ?? removedNodes[0] ?? target);
}

/** A name for the events that pass between two worlds, which no other listener shares. */
export function newChannelName(): string {
  return `arc-control-${Math.random().toString(36).slice(2)}`;
}

/** Only strings cross between worlds. */
export function onMessage(channel: string, listener: (message: string) => void, once = false): void {
  const relay = ({ detail }: CustomEventInit) => listener(typeof detail === 'string' ? detail : '');
  addEventListener(channel, relay, { once });
}
