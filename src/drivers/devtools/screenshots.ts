import type { Deadline } from '../../core/deadline.ts';
import { ignore } from '../../core/errors.ts';
import type { Area, Encoding } from '../../page/pictures.ts';
import type { Screenshots, View } from '../capabilities.ts';
import type { DevToolsTab } from './tab.ts';

const SURFACE_APPEARS_MS = 1_000;

function isInViewport({ area, viewport }: View): boolean {
  return (
    area.x >= viewport.x &&
    area.y >= viewport.y &&
    area.x + area.width <= viewport.x + viewport.width &&
    area.y + area.height <= viewport.y + viewport.height
  );
}

/** The browser measures from the page's top left corner, in pixels that the page's zoom does not enlarge. */
function clipOf({ area, corner }: View, zoom: number): Area {
  const [x, y] = [area.x - corner.x, area.y - corner.y];
  return { x: x * zoom, y: y * zoom, width: area.width * zoom, height: area.height * zoom };
}

export function screenshotsOf(tab: DevToolsTab): Screenshots {
  async function capture(view: View, { scale, format, quality }: Encoding, replyTimeoutMs: number, deadline: Deadline) {
    const attempt = async () => {
      const { zoom = 1 } = (await tab.session.send('Page.getLayoutMetrics')).cssVisualViewport;
      return tab.session.send('Page.captureScreenshot', {
        format,
        quality: format === 'jpeg' ? quality : undefined,
        clip: { ...clipOf(view, zoom), scale: scale / view.pixelRatio },
        captureBeyondViewport: !isInViewport(view),
      });
    };
    // Chromium refuses while a page that has just woken has no surface to draw on.
    const retry = async () =>
      (await deadline.within(SURFACE_APPEARS_MS).poll(() => attempt().catch(ignore))) ?? attempt();
    const settled = async () => {
      // The first picture after a scroll can be of a frame in which the pane has not been drawn yet.
      if (view.hasScrolled) await retry();
      return retry();
    };
    const awaited = () => tab.awaitReply(settled, deadline, { replyTimeoutMs });
    return (await tab.focus.duringCapture(view.area, awaited)).data;
  }
  async function print(replyTimeoutMs: number, deadline: Deadline) {
    const send = () => tab.session.send('Page.printToPDF', { printBackground: true, preferCSSPageSize: true });
    return (await tab.awaitReply(send, deadline, { replyTimeoutMs })).data;
  }
  return { capture, print, origins: () => [...tab.worldsByFrame.values()].flatMap((worlds) => worlds.origins) };
}
