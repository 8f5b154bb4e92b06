import assert from 'node:assert/strict';
import { it } from 'node:test';
import { DRIVERS } from '../../../support/driver-list.ts';
import { onEveryDriver } from '../../../support/drivers.ts';
import { useFullChromium } from '../../../support/headless-shell.ts';

useFullChromium();

/**
 * Declares tests that every driver runs. They never ask which driver they are on: `declare` is given an `it` that
 * knows the driver's gaps. Such a test still runs and must fail, so a gap that has closed cannot stay on the list.
 */
export function sharedSuite(name: string, declare: (app, it) => void, options?) {
  function declareWithGaps(app) {
    declare(app, (title: string, test: () => Promise<void>) => {
      const gap = DRIVERS[app.driver].gaps[title];
      if (gap) it(`known gap: ${title}`, () => assert.rejects(test, gap));
      else it(title, test);
    });
  }
  onEveryDriver(name, declareWithGaps, options);
}
