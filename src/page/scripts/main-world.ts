import { withoutOwnViolations } from '../diagnosis/violations.ts';

/** Runs source in the page's own world through a script element. Returns false if the page's CSP blocked it. */
export function injectScript(source: string): boolean {
  const script = document.createElementNS('http://www.w3.org/1999/xhtml', 'script');
  withoutOwnViolations(() => {
    script.append(`document.currentScript.dataset.ran='1';${source}`);
    document.documentElement.append(script);
    script.remove();
  });
  return script.dataset.ran !== undefined;
}

/** Only strings cross between worlds. */
export function onMessage(channel: string, listener: (message: string) => void, once = false): void {
  const relay = ({ detail }: CustomEventInit) => listener(typeof detail === 'string' ? detail : '');
  addEventListener(channel, relay, { once });
}
