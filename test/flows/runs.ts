import { onBothDrivers } from '../support/drivers.ts';
import { workspace } from './shop.ts';

/** Declares tests of running flows, by default on both drivers. `run` runs one flow of the given steps, and gives its result. */
export function runningFlows(name: string, declare: (app, helpers) => void, on = onBothDrivers) {
  const space = workspace();
  on(
    name,
    (app) => {
      async function run(steps: object[], args = {}, more = {}) {
        space.write('only', steps, more);
        return (await app.ok('run_flows', { names: ['only'], ...args })).results.find(({ name }) => name === 'only');
      }
      declare(app, { run, space });
    },
    { env: space.withSecrets },
  );
}
