import { after, before, describe } from 'node:test';
import { startArc } from '../../support/arc/index.ts';
import { startServer } from '../../support/server.ts';

/** Unlike `onBothDrivers`, this leaves Chromium for the server to launch, and resets nothing between tests. */
export function onBothBrowsers(name: string, declare: (start: typeof startServer, driver: string) => void) {
  for (const driver of ['chromium', 'arc']) {
    describe(`${name} (${driver})`, () => {
      let arc;
      before(async () => {
        if (driver === 'arc') arc = await startArc();
      });
      declare((env, client) => startServer({ ...arc?.env, ...env }, client), driver);
      after(() => arc?.stop());
    });
  }
}
