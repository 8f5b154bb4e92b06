import { quote } from '../../core/selectors.ts';
import { attribute, tagOf } from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';

/** A value with this in it was probably generated, and will differ next time. */
const GENERATED = /\d{3}|:/;

/** A selector for Playwright's `frameLocator`. */
function selectorOfFrame(frame: Element): string {
  const { ownerDocument } = frame;
  const tag = tagOf(frame);
  const peers = selectEverywhere(tag, ownerDocument).filter((peer) => peer.ownerDocument === ownerDocument);
  for (const name of ['title', 'name', 'id']) {
    const value = attribute(frame, name);
    const isOwn = value && peers.filter((peer) => attribute(peer, name) === value).length === 1;
    if (isOwn && !GENERATED.test(value)) return `${tag}[${name}=${quote(value)}]`;
  }
  return peers.length === 1 ? tag : `${tag} >> nth=${peers.indexOf(frame)}`;
}

/** The frames between this document and an element, outermost first. */
export function framesAround(element: Element): string[] {
  const frame = element.ownerDocument === document ? undefined : element.ownerDocument.defaultView?.frameElement;
  return frame ? pathOfFrame(frame) : [];
}

export function pathOfFrame(frame: Element): string[] {
  return [...framesAround(frame), selectorOfFrame(frame)];
}
