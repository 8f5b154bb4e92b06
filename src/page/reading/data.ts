import { ToolError } from '../../core/errors.ts';
import type { DataCommands, loadData } from '../bundles/data.ts';
import { clearDomCaches } from '../dom/cache.ts';
import { checkedStateOf, isSensitive, maskedValueOf } from '../dom/fields.ts';
import { withoutPasswords } from '../dom/passwords.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { drawnChildrenOf, shownTextOf, visibleTextOf } from '../dom/text.ts';
import { isInHiddenSubtree, isVisible, styleOf } from '../dom/visibility.ts';
import { runFrame } from '../hidden/supply.ts';
import { refFor } from '../outline/refs.ts';
import { findAll } from '../selectors/locate.ts';
import { selected } from './content.ts';

/** What the data bundle borrows. A copy of its own would not know this document's passwords, secrets or refs. */
const library = {
  ToolError,
  checkedStateOf,
  clearDomCaches,
  drawnChildrenOf,
  findAll,
  isInHiddenSubtree,
  isSensitive,
  isVisible,
  maskedValueOf,
  refFor,
  runFrame,
  selectEverywhere,
  selected,
  shownTextOf,
  styleOf,
  visibleTextOf,
  withoutPasswords,
};

export type Library = typeof library;

let commands: DataCommands | undefined;

/** Runs a command of the data bundle, which the host sends along with the first command of each job. */
export function data({ name, args }: { name: keyof DataCommands; args: unknown }, bundle?: unknown): unknown {
  if (bundle) commands = (bundle as typeof loadData)(library);
  if (!commands) throw new ToolError('navigation_failed', 'The tab went to another page while it was read. Try again.');
  return commands[name](args as never);
}
