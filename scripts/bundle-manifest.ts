import type { McpbManifestAny } from '@anthropic-ai/mcpb';
import PACKAGE from '../package.json' with { type: 'json' };
import server from '../server.json' with { type: 'json' };
import { SETTINGS } from '../src/core/settings.ts';

interface Option {
  setting: keyof typeof SETTINGS;
  type: 'string' | 'boolean' | 'file';
  title: string;
  description?: string;
}

/** A list is one text with commas, because a host cannot put an option with several values into a variable. */
const OPTIONS: Option[] = [
  { setting: 'browser', type: 'string', title: 'Browser' },
  { setting: 'window', type: 'string', title: 'Window: shared or dedicated' },
  { setting: 'readOnly', type: 'boolean', title: 'Read only', description: 'Offer only the tools that change nothing' },
  { setting: 'allowedOrigins', type: 'string', title: 'Allowed sites' },
  { setting: 'blockedOrigins', type: 'string', title: 'Blocked sites' },
  { setting: 'secretsFile', type: 'file', title: 'Secrets file' },
  {
    setting: 'allowScripts',
    type: 'boolean',
    title: 'Allow scripts',
    description: 'Keep execute_javascript even when sites or secrets are set',
  },
  { setting: 'fileRoots', type: 'string', title: 'Folders for files' },
  { setting: 'auditLog', type: 'string', title: 'Audit log' },
];

function declare({ setting, type, title, description }: Option) {
  const { meaning, read } = SETTINGS[setting];
  // An option with no default reaches the server as its placeholder, while an empty text counts as unset.
  const fallback = (read(undefined) ?? '') as string | boolean;
  return { type, title, description: description ?? meaning, default: fallback };
}

const variables = OPTIONS.map(({ setting }) => [SETTINGS[setting].variable, `\${user_config.${setting}}`]);

export const MANIFEST: McpbManifestAny = {
  manifest_version: '0.3',
  name: PACKAGE.name,
  display_name: server.title,
  version: PACKAGE.version,
  description: PACKAGE.description,
  author: { name: `The ${PACKAGE.name} maintainers` },
  license: PACKAGE.license,
  keywords: PACKAGE.keywords,
  server: {
    type: 'node',
    entry_point: 'dist/main.js',
    mcp_config: {
      command: 'node',
      args: [`\${__dirname}/dist/main.js`],
      env: { ARC_MCP_REPLIES: 'brief', ...Object.fromEntries(variables) },
    },
  },
  tools_generated: true,
  prompts_generated: true,
  compatibility: { runtimes: { node: PACKAGE.engines.node } },
  user_config: Object.fromEntries(OPTIONS.map((option) => [option.setting, declare(option)])),
};
