import { type ToolError, toFailure } from '../core/errors.ts';
import type { Driver } from './driver.ts';

/** The driver where no browser could be chosen. Clients hide why a server did not start, so each call says it. */
export function unavailableDriver(name: string, error: ToolError): Driver {
  const refuse = () => Promise.reject(error);
  return {
    name,
    appName: 'the browser',
    isolatesSessions: false,
    logsFromStart: false,
    status: async () => ({
      problem: toFailure(error),
      isolation: 'shared-window',
      agentSpace: null,
      workerRestarts: 0,
    }),
    forgetRefusal() {},
    listTabs: refuse,
    describeTab: refuse,
    locationOf: refuse,
    activeTabId: refuse,
    openTab: refuse,
    closeTab: refuse,
    selectTab: refuse,
    connect: refuse,
    tabIdOfTarget: refuse,
    async close() {},
  };
}
