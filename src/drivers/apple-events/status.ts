import type { Deadline } from '../../core/deadline.ts';
import { toFailure, tolerate } from '../../core/errors.ts';
import type { DriverStatus } from '../driver.ts';
import type { Arc } from './context.ts';
import { findSpace } from './spaces.ts';

/** Status is what a caller tries when something is wrong, so it does not wait out a permission prompt. */
const STATUS_MS = 3_000;

type Findings = Pick<DriverStatus, 'agentSpace' | 'version' | 'problem'>;

async function inspect({ bridge, registry, settings }: Arc, deadline: Deadline): Promise<Findings> {
  const { id: windowId } = await registry.personsWindow(deadline);
  const spaces = await bridge.read('spaces', { windowId }, deadline);
  // `version` has only been seen to work from AppleScript.
  const version = await bridge.read('version', {}, deadline).catch(tolerate('browser_unavailable', 'internal'));
  return { agentSpace: findSpace(spaces, settings.space) ?? null, version };
}

export async function readStatus(arc: Arc, deadline: Deadline): Promise<DriverStatus> {
  const findings = await inspect(arc, deadline.within(STATUS_MS)).catch((error: unknown): Findings => {
    deadline.throwIfCancelled();
    return { agentSpace: null, problem: toFailure(error) };
  });
  const sharing = findings.agentSpace ? 'space' : 'shared-window';
  return {
    ...findings,
    isolation: arc.agentWindow.isDedicated ? 'dedicated-window' : sharing,
    bridge: arc.bridge.pool.mode,
    workerRestarts: arc.bridge.pool.restarts,
  };
}
