import { interceptor } from '../interception/interceptor-link.ts';
import type { Action, Steps } from './action.ts';

const POLL_MS = 20;

/**
 * An action that was told how to answer waits for its dialog, which may follow a timer or a request, and then for
 * whatever else the page has begun, which may end in another.
 */
export function* awaitingDialog(action: Action, steps: Steps<object>): Steps<object> {
  const result = yield* steps;
  const { dialog, timeoutMs } = action.options;
  if (!dialog || !action.activity) return result;
  const { dialogs } = action.activity.interception;
  const endsAt = Date.now() + timeoutMs;
  const isDue = () => Date.now() < endsAt && (dialogs.count === 0 || interceptor.pendingMs !== undefined);
  if (isDue()) {
    action.partialResult = result;
    while (isDue()) yield { kind: 'pause', ms: POLL_MS };
    yield* action.settle();
  }
  if (dialogs.count === 0) action.notes.add(`No dialog opened within timeout_ms (${timeoutMs}).`);
  return result;
}
