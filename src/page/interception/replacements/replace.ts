import type { View } from '../../dom/nodes.ts';
import type { Request, Send } from '../channel.ts';

/** A window whose functions are replaced until the signal is aborted. */
export interface Scope {
  view: View;
  ask: Send<Request>;
  signal: AbortSignal;
}

type Replacement = (callOriginal: () => unknown, args: unknown[], self: unknown) => unknown;

/** Sets a property until the signal is aborted. What someone else has put there meanwhile is left in place. */
export function override(signal: AbortSignal, holder: object, name: string, descriptor: PropertyDescriptor): void {
  const original = Object.getOwnPropertyDescriptor(holder, name);
  if (!Reflect.defineProperty(holder, name, original ? descriptor : { ...descriptor, configurable: true })) return;
  const restore = () => {
    const current = Object.getOwnPropertyDescriptor(holder, name);
    if (current?.value !== descriptor.value || current?.set !== descriptor.set) return;
    if (original) Reflect.defineProperty(holder, name, original);
    else Reflect.deleteProperty(holder, name);
  };
  signal.addEventListener('abort', () => {
    try {
      restore();
    } catch {
      // The holder is the window of a frame that has gone to another origin.
    }
  });
}

/** Replaces a method, if there is one. A reference that the page keeps to the replacement goes on to call the original. */
export function replace(signal: AbortSignal, holder: object | undefined, name: string, replacement: Replacement): void {
  const original: unknown = holder && Reflect.get(holder, name);
  if (!holder || typeof original !== 'function') return;
  const value = new Proxy(original, {
    apply(_, self, args) {
      const callOriginal = () => Reflect.apply(original, self, args);
      return signal.aborted ? callOriginal() : replacement(callOriginal, args, self);
    },
  });
  override(signal, holder, name, { value, writable: true });
}

/** A page may have its own `confirm` or `open`, which asks nothing of the browser. */
export function replaceBuiltIn({ view, signal }: Scope, name: string, replacement: Replacement): void {
  const current: unknown = Reflect.get(view, name);
  const isBuiltIn = typeof current === 'function' && current.name === name && /\[native code\]/.test(String(current));
  if (isBuiltIn) replace(signal, view, name, replacement);
}
