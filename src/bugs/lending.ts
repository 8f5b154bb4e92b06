import { ToolError } from '../core/errors.ts';
import { matchingRule, parseOriginRule } from '../core/origins.ts';
import { secretsOf } from '../flows/variables.ts';
import { type Secret, Secrets } from '../privacy/secrets.ts';
import type { Bug } from './format.ts';

function lend(name: string, readers: Secrets, origin: string): Secret {
  const { text: value } = readers.entryFor(`{{secret:${name}}}`);
  const origins = readers.byName.get(name)?.origins;
  if (origins && !matchingRule(origins, origin)) {
    throw new ToolError(
      'blocked',
      `The secret ${name} cannot be lent to ${origin}: ${name}_ORIGINS does not allow it.`,
    );
  }
  return { value, origins: [parseOriginRule(origin)] };
}

/** All the secrets that a file's steps get: its own stand-ins, and what the reader lent, on one origin. */
export function secretsFor(bug: Bug, readers: Secrets, lent: string[], origin: string | undefined) {
  const byName = new Map<string, Secret>(Object.entries(bug.about.standIns).map(([name, value]) => [name, { value }]));
  for (const name of lent) {
    if (origin === undefined) {
      throw new ToolError('blocked', 'The steps open no web page that a secret could be lent to.');
    }
    byName.set(name, lend(name, readers, origin));
  }
  return { secrets: new Secrets(byName), notLent: secretsOf(bug.flow.steps).filter((name) => !lent.includes(name)) };
}
