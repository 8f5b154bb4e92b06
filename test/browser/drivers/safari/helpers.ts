import { afterEach } from 'node:test';

export const COUNTER = '<title>Same</title><button onclick="clicks++">Pay</button><script>var clicks = 0</script>';

/** Call it inside a suite. */
export function helpersFor(app) {
  const stops = [];
  afterEach(() => {
    for (const stop of stops.splice(0)) stop();
  });

  return {
    isOpen: async (id: string) => (await app.tabIds()).includes(id),

    /** Runs `step` just before the first such Apple Event of this test is carried out. */
    before(matches, step) {
      const stop = app.browser.onEvent((event) => {
        if (!matches(event)) return undefined;
        stop();
        return step();
      });
      stops.push(stop);
    },

    /** A tab of ours with two pages in its history, which no script may close. */
    async openWithHistory() {
      await app.open('<p>First</p>');
      await app.ok('open_url', { url: app.site.page(COUNTER), new_tab: false });
      return app.tabId;
    },
  };
}
