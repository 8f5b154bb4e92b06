import { SETTINGS } from '../../src/core/settings.ts';
import { code, page, plain, table } from './markdown.ts';

const INTRODUCTION = `Settings are environment variables, read once at start-up. An empty one counts as unset, and a bad one stops start-up
with its name. A path may start with \`~\`. [\`doctor\`](doctor.md) checks them all.`;

export function renderSettings(): string {
  const rows = Object.values(SETTINGS).map(({ variable, fallback, meaning }) => [
    code(variable),
    plain(fallback),
    plain(meaning),
  ]);
  return page('Settings', 'src/core/settings.ts', [INTRODUCTION, table(['Variable', 'Default', 'Meaning'], rows)]);
}
