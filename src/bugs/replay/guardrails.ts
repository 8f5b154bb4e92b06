import { join } from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { matchingRule, parseOriginRule } from '../../core/origins.ts';
import type { Settings } from '../../core/settings.ts';
import { type Secret, Secrets } from '../../privacy/secrets.ts';
import type { Bug } from '../format.ts';

export const UPLOADS_FOLDER = 'uploads';

/** Keeps the user's guardrails and choice of Chromium, but gives the steps no access to their profile or files. */
export function replaySettings(
  userSettings: Settings,
  folder: string,
  lendsSecrets: boolean,
  hasUploads: boolean,
): Settings {
  return {
    ...userSettings,
    browser: 'chromium',
    profile: undefined,
    cdpUrl: undefined,
    stateDir: folder,
    flowsDir: folder,
    fileRoots: hasUploads ? [join(folder, UPLOADS_FOLDER)] : [],
    toolsets: ['browser'],
    // A script could read a lent secret back out of its field.
    secretsFile: lendsSecrets ? userSettings.secretsFile : undefined,
    secretVariables: lendsSecrets ? userSettings.secretVariables : {},
    allowScripts: userSettings.allowScripts && !lendsSecrets,
  };
}

/** The secrets for a replay: the file's placeholders, and those of the user's own that are `lent`, on one origin. */
export function replaySecrets(bug: Bug, own: Secrets, lent: string[], origin: string | undefined): Secrets {
  const byName = new Map<string, Secret>(Object.entries(bug.about.standIns).map(([name, value]) => [name, { value }]));
  for (const name of lent) {
    if (!origin) throw new ToolError('blocked', 'The steps open no web page that a secret could be lent to.');
    const { text: value } = own.entryFor(`{{secret:${name}}}`);
    const origins = own.byName.get(name)?.origins;
    if (origins && !matchingRule(origins, origin)) {
      const message = `The secret ${name} cannot be lent to ${origin}: ${name}_ORIGINS does not allow it.`;
      throw new ToolError('blocked', message);
    }
    byName.set(name, { value, origins: [parseOriginRule(origin)] });
  }
  return new Secrets(byName);
}
