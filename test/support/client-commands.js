// Stands in for the `mcp` subcommands of Claude Code 2.1.358 and Codex 0.177.4, as they were seen to behave, and for
// `code --add-mcp`, which was not tried. The file of this Codex holds JSON, which is safe since setup never parses it.
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

const [program, ...args] = process.argv.slice(2);
appendFileSync(process.env.CLIENT_CALLS, `${program} ${args.slice(0, program === 'code' ? 1 : 2).join(' ')}\n`);

function fail(message) {
  console.error(message);
  process.exit(1);
}

function open(path, key, complaint) {
  const file = join(homedir(), path);
  let content = {};
  try {
    if (existsSync(file)) content = JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    fail(complaint(file));
  }
  content[key] ??= {};
  function save(name, entry) {
    content[key][name] = entry;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, JSON.stringify(content, null, 2));
  }
  return { servers: content[key], save };
}

function claude([, verb, flag, scope, name, json]) {
  if (flag !== '--scope' || scope !== 'user') fail('The stand-in has only the user scope.');
  const { servers, save } = open('.claude.json', 'mcpServers', (file) => `Configuration error in ${file}`);
  if (verb === 'remove') return servers[name] ? save(name) : fail(`No MCP server named "${name}" in user scope`);
  if (servers[name]) fail(`MCP server ${name} already exists in user config`);
  if (process.env.CLAUDE_REFUSES) fail(process.env.CLAUDE_REFUSES);
  save(name, JSON.parse(json));
}

function codex([, verb, name, ...rest]) {
  console.error('WARNING: proceeding, even though we could not create PATH aliases');
  const complaint = (file) =>
    `Error: failed to load bootstrap configuration\n\nCaused by:\n    0: ${file}:1:4: unclosed array table\n` +
    `          |\n        1 | ${readFileSync(file, 'utf8')}\n          |    ^`;
  const { servers, save } = open('.codex/config.toml', 'mcpServers', complaint);
  if (verb === 'remove') return save(name);
  if (verb === 'get') {
    const entry = servers[name] ?? fail(`Error: No MCP server named '${name}' found.`);
    const { command, args = [], env = null, ...options } = entry;
    const transport = { type: 'stdio', command, args, env, env_vars: [], cwd: null };
    const unset = { enabled_tools: null, disabled_tools: null, startup_timeout_sec: null, tool_timeout_sec: null };
    return console.log(JSON.stringify({ name, enabled: true, disabled_reason: null, transport, ...unset, ...options }));
  }
  // It replaces the whole entry, options included.
  const dashes = rest.indexOf('--');
  const variables = rest.slice(0, dashes).filter((word) => word !== '--env');
  const env = Object.fromEntries(variables.map((pair) => /^([^=]+)=(.*)/s.exec(pair).slice(1)));
  save(name, { command: rest[dashes + 1], args: rest.slice(dashes + 2), env });
}

function code([, json]) {
  const { name, ...entry } = JSON.parse(json);
  open('.config/Code/User/mcp.json', 'servers', String).save(name, entry);
}

({ claude, codex, code })[program](args);
