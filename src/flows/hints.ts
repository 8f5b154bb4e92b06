import { hash } from 'node:crypto';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod/v3';
import { ignore } from '../core/errors.ts';
import { writeAtomically } from '../core/files.ts';
import { rewriteStrings } from '../core/json.ts';
import { selectorOfPageText } from '../core/selectors.ts';
import type { TargetHint } from '../page/protocol.ts';
import type { JournalEntry } from '../session/journal.ts';
import type { Session } from '../session/session.ts';
import { formatJson, readDocument } from './documents.ts';
import { HINT, type Step } from './format.ts';
import { ACTIONS, selectorsOf } from './steps.ts';

export type Hints = Record<string, TargetHint>;

/** A step, and what was seen for each of its `hintKeysOf`. */
export type HintedStep = { step: Step; hints: (TargetHint | undefined)[] };

/** These say something only where they are set, so a use that lacks one does not contradict it. */
const FACTS = ['field', 'control', 'upload', 'empty', 'role', 'testId', 'row', 'outerLinks'] as const;
const RUN_HINTS = z.object({ version: z.literal(1), hints: z.record(HINT) });

export const wasSeen = (hint: TargetHint | undefined) => hint?.sharesWording !== undefined;

export function hintKeysOf(step: Step): string[] {
  const selectors = selectorsOf(step);
  const pageText = step.tool === 'expect' && selectors.length === 0 && selectorOfPageText(step.args);
  return pageText ? [pageText.key] : selectors;
}

export function hintsSeenBy(entry: JournalEntry): HintedStep['hints'] {
  return hintKeysOf(entry).map((key) => entry.hints?.get(key));
}

function agreed<Value>(values: Value[]): Value | undefined {
  return values.every((value) => isDeepStrictEqual(value, values[0])) ? values[0] : undefined;
}

function merge(uses: TargetHint[]): TargetHint {
  const seen = uses.filter(wasSeen);
  const frames = seen.length > 0 ? agreed(seen.map((use) => use.frames ?? [])) : [];
  const unique = uses.every((use) => use.unique);
  const choices = new Map(uses.flatMap((use) => use.choices ?? []).map((each) => [each.names.join('\n'), each]));
  const facts = FACTS.map((name) => [name, agreed(uses.map((use) => use[name]).filter((fact) => fact !== undefined))]);
  return {
    ...Object.fromEntries(facts),
    frames: frames?.length === 0 ? undefined : (frames ?? null),
    unique: unique || undefined,
    sharesWording: seen.length === uses.length ? seen.some((use) => use.sharesWording) : undefined,
    inOrder: (!unique && uses.every((use) => use.unique || use.inOrder)) || undefined,
    ranked: agreed(uses.map((use) => use.ranked)),
    choices: choices.size > 0 ? [...choices.values()] : undefined,
  };
}

/** A hint repeats texts of the page, among which a secret or a typed password may be. */
function isFitToStore(key: string, hint: TargetHint, session: Session): boolean {
  const masked = rewriteStrings([key, hint], (text) => session.passwords.maskAnywhere(session.mask(text)));
  return isDeepStrictEqual(masked, [key, hint]) && HINT.safeParse(hint).success;
}

/** Merges the hints of the steps into one for each selector, keeping only what all its uses agree on. */
export function mergeHints(hinted: HintedStep[], session: Session): Hints | undefined {
  const uses = new Map<string, TargetHint[]>();
  for (const { step, hints } of hinted) {
    for (const [index, key] of hintKeysOf(step).entries()) {
      const hint = hints[index] ?? (ACTIONS.has(step.tool) ? {} : undefined);
      if (hint) uses.set(key, [...(uses.get(key) ?? []), hint]);
    }
  }
  const merged = [...uses]
    .map(([key, hints]) => [key, merge(hints)] as const)
    .filter(([key, hint]) => JSON.stringify(hint) !== '{}' && isFitToStore(key, hint, session));
  return merged.length > 0 ? Object.fromEntries(merged) : undefined;
}

export function pathOfRunHints(stateDir: string, flowPath: string): string {
  return join(stateDir, 'hints', `${hash('sha256', flowPath).slice(0, 32)}.json`);
}

/** A run does not change a flow's file, so what it saw is kept apart. The export can do without it. */
export async function keepRunHints(stateDir: string, flowPath: string, hints: Hints): Promise<void> {
  await writeAtomically(pathOfRunHints(stateDir, flowPath), formatJson({ version: 1, hints })).catch(ignore);
}

/** Adds what the flow's last passing run saw of the elements that its own hints have not seen. */
export async function withRunHints(stateDir: string, flowPath: string, own: Hints = {}): Promise<Hints> {
  const kept = await readDocument(RUN_HINTS, pathOfRunHints(stateDir, flowPath)).catch(ignore);
  const seen = Object.entries(own).filter(([, hint]) => wasSeen(hint));
  return { ...own, ...kept?.hints, ...Object.fromEntries(seen) };
}
