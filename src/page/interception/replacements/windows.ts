import { resolveAddress } from '../../dom/addresses.ts';
import { replace, replaceBuiltIn, type Scope } from './replace.ts';

/** What the page gets in place of a window. Many pages open an empty one at once, and give it an address later. */
function placeholderWindow(goTo: (address: unknown) => void): object {
  const doNothing = () => {};
  const location = Object.defineProperty({ assign: goTo, replace: goTo }, 'href', { set: goTo });
  const members = {
    closed: false,
    opener: null,
    document: new Document().implementation.createHTMLDocument(),
    focus: doNothing,
    blur: doNothing,
    print: doNothing,
    postMessage: doNothing,
    addEventListener: doNothing,
    removeEventListener: doNothing,
    close() {
      this.closed = true;
    },
  };
  return Object.defineProperty(members, 'location', { get: () => location, set: goTo });
}

export function replaceWindowOpening(scope: Scope): void {
  const askFor = (address: unknown, target: string, isForm?: boolean) => {
    const url = address ? resolveAddress(String(address), scope.view.document.baseURI) : undefined;
    return scope.ask({ kind: 'window', url: url ?? 'about:blank', target, isForm });
  };
  replaceBuiltIn(scope, 'open', (callOriginal, [address, target, features]) => {
    if (!askFor(address, String(target || '_blank'))) return callOriginal();
    return /noopener|noreferrer/i.test(String(features)) ? null : placeholderWindow((to) => askFor(to, '_blank'));
  });
  // The library hears no event of a link outside the document, or of a form that a script sends.
  replace(scope.signal, scope.view.HTMLAnchorElement.prototype, 'click', (callOriginal, _, self) => {
    const link = self as HTMLAnchorElement;
    const mayOpenWindow = !link.isConnected && link.target && !link.hasAttribute('download');
    return mayOpenWindow && askFor(link.href, link.target) ? undefined : callOriginal();
  });
  replace(scope.signal, scope.view.HTMLFormElement.prototype, 'submit', (callOriginal, _, self) => {
    const target = Element.prototype.getAttribute.call(self, 'target');
    const action = Element.prototype.getAttribute.call(self, 'action');
    return target && askFor(action, target, true) ? undefined : callOriginal();
  });
}
