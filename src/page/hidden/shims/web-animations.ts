import { type Context, type FrameStep, wrap } from './shim.ts';

const EVENT_TYPES: Partial<Record<AnimationPlayState, string>> = { finished: 'finish', idle: 'cancel' };

interface Watch {
  state: AnimationPlayState;
  /** The events that the page has had, and that the browser will fire as well when the tab is shown. */
  supplied: string[];
}

/**
 * Fires `finish` and `cancel` at the animations that the page listens to. Only a listener that was added before the
 * page's can keep the browser's repeat from it, which is why the library cannot do this.
 */
export function shimWebAnimations({ view, wantFrame }: Context): FrameStep {
  const { prototype } = view.Animation;
  const { addEventListener } = prototype;
  const watches = new WeakMap<Animation, Watch>();
  const watched = new Set<WeakRef<Animation>>();

  function startWatching(animation: Animation): void {
    // One with no duration has finished before the page can listen.
    const watch: Watch = { state: animation.playState === 'idle' ? 'idle' : 'running', supplied: [] };
    const stopRepeat = (event: Event) => {
      if (!event.isTrusted) return;
      watch.state = animation.playState;
      const index = watch.supplied.indexOf(event.type);
      if (index < 0) return;
      watch.supplied.splice(index, 1);
      event.stopImmediatePropagation();
    };
    for (const type of Object.values(EVENT_TYPES)) addEventListener.call(animation, type, stopRepeat, true);
    watches.set(animation, watch);
    watched.add(new WeakRef(animation));
  }

  Object.defineProperty(prototype, 'addEventListener', { value: addEventListener, writable: true, configurable: true });
  for (const name of ['addEventListener', 'onfinish', 'oncancel']) {
    wrap(prototype, name, (callOriginal, animation, args) => {
      if (!watches.has(animation)) startWatching(animation);
      wantFrame();
      return callOriginal(...args);
    });
  }

  function announce(ref: WeakRef<Animation>): boolean {
    const animation = ref.deref();
    const watch = animation && watches.get(animation);
    if (!watch) watched.delete(ref);
    if (!animation || !watch || watch.state === animation.playState) return false;
    watch.state = animation.playState;
    const type = EVENT_TYPES[watch.state];
    if (!type) return false;
    watch.supplied.push(type);
    const times = { currentTime: animation.currentTime, timelineTime: animation.timeline?.currentTime };
    animation.dispatchEvent(new view.AnimationPlaybackEvent(type, times));
    return true;
  }

  return () => [...watched].map(announce).includes(true);
}
