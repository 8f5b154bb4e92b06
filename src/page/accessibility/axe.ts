import type Axe from 'axe-core';
import { isFrame, readableDocumentOf } from '../dom/roots.ts';

type Module = { exports: unknown };
/** The text of axe-core in a function, whose parameters stand in for the globals of the same names. */
export type AxeScript = (window: Window, module: Module, setTimeout: typeof withoutThrottling) => void;

/** To preload is to fetch style sheets and media, which a check that only reads must not do. */
const OPTIONS: Axe.RunOptions = { preload: false, ancestry: true, resultTypes: ['violations'] };

/** Every rule ends on a timer of no length, which a hidden tab would hold back for up to a minute. */
function withoutThrottling(callback: () => void, ms = 0): unknown {
  return ms > 0 ? setTimeout(callback, ms) : queueMicrotask(callback);
}

function restorerOf(holder: object, key: string): () => void {
  const before = Object.getOwnPropertyDescriptor(holder, key);
  return () => (before ? Reflect.defineProperty(holder, key, before) : Reflect.deleteProperty(holder, key));
}

/** Makes an axe for one document, and takes back the globals and the listener that it gives the window. */
function startAxe(script: AxeScript, owner: Document): typeof Axe {
  const view = owner.defaultView as Window;
  const restorers = [restorerOf(view, 'axe'), restorerOf(owner, 'elementsFromPoint')];
  const module: Module = { exports: {} };
  try {
    script(view, module, withoutThrottling);
  } finally {
    for (const restore of restorers) restore();
  }
  const axe = module.exports as typeof Axe;
  axe.frameMessenger({ open: () => undefined, post: () => false });
  axe.configure({ noHtml: true });
  return axe;
}

/** Runs axe-core on a document or on some of its elements, and in the same-origin frames among them. */
export async function runAxe(script: AxeScript, owner: Document, subject: Document | Element[]) {
  const axes = new Map<Document, typeof Axe>();
  const partials: Axe.PartialResults = [];
  const skippedFrames: Element[] = [];
  const contentOf = (frame?: Element | null) => (frame && isFrame(frame) ? readableDocumentOf(frame) : undefined);

  async function visit(each: Document, context: Axe.ElementContext): Promise<typeof Axe> {
    const axe = startAxe(script, each);
    axes.set(each, axe);
    const frames = axe.utils.getFrameContexts(context);
    partials.push(await axe.runPartial(context, { ...OPTIONS }));
    for (const { frameSelector, frameContext } of frames) {
      const frame = axe.utils.shadowSelect(frameSelector);
      const content = contentOf(frame);
      if (content) {
        await visit(content, frameContext);
        continue;
      }
      partials.push(null);
      if (frame) skippedFrames.push(frame);
    }
    return axe;
  }

  /** A path has one selector for each frame on the way, and then the element's. */
  function elementAt(path: Axe.CrossTreeSelector[]): Element | undefined {
    let found: Element | null | undefined;
    for (const [depth, selector] of path.entries()) {
      const holder = depth === 0 ? owner : contentOf(found);
      found = holder && axes.get(holder)?.utils.shadowSelect(selector);
    }
    return found ?? undefined;
  }

  const { violations, incomplete } = await (await visit(owner, subject)).finishRun(partials, OPTIONS);
  return { violations, incomplete, skippedFrames, elementAt };
}
