import { interceptor } from '../interception/interceptor-link.ts';
import { type Action, pauseWhile, type Steps } from './action.ts';

/**
 * An action that was told how to answer waits for its dialog, which may follow a timer or a request, and then for
 * whatever else the page has begun, which may end in another.
 */
export function* awaitingDialog(action: Action, steps: Steps<object>): Steps<object> {
  const result = yield* steps;
  const { dialog, timeoutMs } = action.options;
  if (!dialog || !action.activity) return result;
  const { dialogs } = action.activity.interception;

  const isDue = () => dialogs.count === 0 || interceptor.pendingMs !== undefined;
  if (timeoutMs > 0 && isDue()) {
    action.partialResult = result;
    yield* pauseWhile(isDue, Date.now() + timeoutMs);
    yield* action.settle();
  }
  if (dialogs.count === 0) action.notes.add(`No dialog opened within timeout_ms (${timeoutMs}).`);
  return result;
}
