import { SECRET_PREFIX } from '../../core/settings.ts';
import { unusedName } from '../../core/text.ts';
import { SECRET_REFERENCE } from '../../privacy/secrets.ts';
import type { Step } from '../format.ts';
import { entriesOf } from '../steps.ts';
import { fillVariables, UNIQUE } from '../variables.ts';
import { markVariable, propertyCode, stringLiteral } from './code.ts';

const VARIABLE_PREFIX = 'FLOW_';
/** Shells, systems and CI services set these by themselves. On Windows a name's case does not count. */
const AMBIENT_NAMES = [
  'USER USERNAME USERDOMAIN USERPROFILE LOGNAME LOGIN NAME EMAIL MAIL UID GID GROUP HOME HOMEPATH HOMEDRIVE PATH PATHEXT',
  'PWD OLDPWD TMP TEMP TMPDIR HOST HOSTNAME HOSTTYPE COMPUTERNAME SESSIONNAME LOGONSERVER OS OSTYPE ARCH PUBLIC APPDATA',
  'SHELL SHLVL COMSPEC PROMPT TERM COLOR COLORTERM COLUMNS LINES DISPLAY EDITOR VISUAL PAGER BROWSER LESS LANG LANGUAGE TZ',
  'CI DEBUG ENV NODE PORT CONTAINER VERSION WORKSPACE BRANCH_NAME JOB_NAME SECURITYSESSIONID COMMAND_MODE INIT_CWD _',
].flatMap((line) => line.split(' '));
const AMBIENT_PREFIX =
  /^(?:LC|XDG|XPC|SSH|TERM|WSL|NPM|NODE|CI|GITHUB|GITLAB|RUNNER|BUILD|AGENT|SYSTEM|CIRCLE|PLAYWRIGHT|PW)_|^TEST_\w+_INDEX$/;

function isAmbient(name: string): boolean {
  return AMBIENT_NAMES.includes(name.toUpperCase()) || AMBIENT_PREFIX.test(name.toUpperCase());
}

/** Hands out identifiers, none of them twice. */
export class Names {
  readonly #taken = new Set(['BASE_URL', 'JSON']);

  take(wanted: string): string {
    const separator = /[a-z]$/.test(wanted) ? '' : '_';
    const name = unusedName(wanted, (each) => this.#taken.has(each), separator);
    this.#taken.add(name);
    return name;
  }

  /** In capitals, it cannot be a keyword or a name of Playwright's. */
  takeConstant(name: string): string {
    const capitals = name.toUpperCase().replace(/\W/g, '_');
    return this.take(capitals.replace(/^(?=\d|$)/, '_'));
  }
}

/** Turns the variables and secrets of a flow into constants of the test. */
export class Variables {
  /** The statements that the test begins with. */
  readonly declarations: string[] = [];
  /** By the name of a variable, or by `secret:` and that of a secret. */
  readonly #identifiers = new Map<string, string>();

  constructor(private readonly names: Names) {}

  #declare(key: string, name: string, statementsFor: (identifier: string) => string[]): string {
    const known = this.#identifiers.get(key);
    const identifier = known ?? this.names.takeConstant(name);
    if (!known) this.declarations.push(...statementsFor(identifier));
    this.#identifiers.set(key, identifier);
    return markVariable(identifier);
  }

  /** The name without its prefix is read too, unless it may be set for some other reason. */
  #fromEnvironment(key: string, prefix: string, name: string): string {
    const sources = isAmbient(name) ? [prefix + name] : [prefix + name, name];
    return this.#declare(key, name, (identifier) => [
      `const ${identifier} = ${sources.map((source) => propertyCode('process.env', source)).join(' ?? ')};`,
      `expect(${identifier}, ${stringLiteral(`Set the environment variable ${sources.toReversed().join(' or ')}.`)}).toBeDefined();`,
    ]);
  }

  #markFor(name: string): string {
    if (name !== UNIQUE) return this.#fromEnvironment(name, VARIABLE_PREFIX, name);
    return this.#declare(name, 'unique', (identifier) => [
      `const ${identifier} = 'u0' + Math.random().toString(16).slice(2, 12);`,
    ]);
  }

  /** A copy of a step in which the variables and secrets are marked. */
  mark(written: Step): Step {
    const step = fillVariables(written, (name) => this.#markFor(name));
    for (const { holder, key } of entriesOf(step)) {
      holder[key] = String(holder[key]).replace(SECRET_REFERENCE, (_, name) =>
        this.#fromEnvironment(`secret:${name}`, SECRET_PREFIX, name),
      );
    }
    return step;
  }

  /** The identifier that later steps read a saved value from. */
  save(name: string): string {
    const identifier = this.names.takeConstant(name);
    this.#identifiers.set(name, identifier);
    return identifier;
  }

  /** Stands for the flows folder, which another checkout has elsewhere. */
  folder(path: string): string {
    return this.#declare('$folder', 'FLOWS_DIR', (identifier) => [
      `const ${identifier} = process.env.ARC_MCP_FLOWS_DIR ?? ${stringLiteral(path)};`,
    ]);
  }

  /** A setup and the flow that names it each have a `$unique` of their own. */
  beginFlow(): void {
    this.#identifiers.delete(UNIQUE);
  }
}
