import { type Context, callPage, type FrameStep, instanceOf, wrap } from './shim.ts';

const IDLE_PERIOD_MS = 16;

/**
 * Every request goes to the browser as well, under the browser's own id. Whichever side runs a callback first takes it
 * from the other, so nothing has to be handed back when the tab is shown or the session leaves.
 */
function shimQueue(
  { view, wantFrame }: Context,
  request: 'requestAnimationFrame' | 'requestIdleCallback',
  cancel: 'cancelAnimationFrame' | 'cancelIdleCallback',
  argumentAt: (time: number) => unknown,
): FrameStep {
  const waiting = new Map<number, (argument: unknown) => void>();
  const cancelInBrowser = view[cancel];

  wrap(view, request, (callOriginal, _, [callback, ...rest]) => {
    if (typeof callback !== 'function') return callOriginal(callback, ...rest);
    const run = (argument: unknown) => {
      waiting.delete(id);
      callback(argument);
    };
    const id = callOriginal(run, ...rest) as number;
    waiting.set(id, run);
    wantFrame();
    return id;
  });
  wrap(view, cancel, (callOriginal, _, args) => {
    waiting.delete(Number(args[0]));
    return callOriginal(...args);
  });

  return (time) => {
    const due = [...waiting];
    for (const [id, run] of due) {
      if (!waiting.has(id)) continue;
      cancelInBrowser.call(view, id);
      callPage(view, () => run(argumentAt(time)));
    }
    return due.length > 0;
  };
}

export function shimAnimationFrames(context: Context): FrameStep {
  return shimQueue(context, 'requestAnimationFrame', 'cancelAnimationFrame', (time) => time);
}

export function shimIdleCallbacks(context: Context): FrameStep {
  return shimQueue(context, 'requestIdleCallback', 'cancelIdleCallback', () => {
    const endsAt = performance.now() + IDLE_PERIOD_MS;
    const timeRemaining = () => Math.max(0, endsAt - performance.now());
    return instanceOf(context.view.IdleDeadline, { didTimeout: false, timeRemaining });
  });
}
