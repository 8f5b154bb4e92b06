import { Deadline } from '../core/deadline.ts';
import { SECRET_PREFIX, type Settings } from '../core/settings.ts';
import { chooseDriver } from '../drivers/choose.ts';
import type { Answer, AskedRequest } from '../drivers/devtools/playback.ts';
import type { Driver } from '../drivers/driver.ts';
import { Secrets } from '../privacy/secrets.ts';
import type { SourceMaps } from '../tab/source-maps/source-maps.ts';
import { TabStates } from '../tab/state.ts';
import type { Rules } from '../tab/tab.ts';
import { AuditLog } from './audit.ts';
import { FileRoots } from './file-roots.ts';
import { Health } from './health.ts';
import { OwnershipFile } from './ownership-file.ts';

const STOP_MS = 600;

/** All that the sessions of one process share. Making one touches no browser and takes no lock. */
export class Host {
  readonly ownership: OwnershipFile;
  readonly fileRoots: FileRoots;
  readonly rules: Rules;
  readonly tabStates = new TabStates();
  readonly health = new Health();
  /** Whether new sessions keep their tabs' traffic for a bug file. */
  recordsTraffic = false;
  /** Its pages are answered from a recording, so nothing may be fetched on their behalf. */
  isOffline = false;
  #sourceMaps: Promise<SourceMaps> | undefined;
  /** In an offline replay, this answers `http_request` in place of the network. */
  answerRequest?: (request: AskedRequest) => Answer | undefined;
  /** For each task that outlives its call, the function that stops it. They get a moment before the browser closes. */
  readonly backgroundTasks = new Set<() => Promise<unknown>>();

  constructor(
    readonly settings: Settings,
    readonly driver: Driver,
    readonly secrets: Secrets,
    readonly audit?: AuditLog,
  ) {
    const { allowedOrigins: allowed, blockedOrigins: blocked } = settings;
    this.ownership = new OwnershipFile(settings, driver.name);
    this.fileRoots = new FileRoots(settings);
    this.rules = {
      origins: allowed || blocked ? { allowed: allowed ?? [], blocked: blocked ?? [] } : undefined,
      secrets,
      checkFileUrl: (url) => this.fileRoots.admitUrl(url),
    };
  }

  static async start(settings: Settings): Promise<Host> {
    const secrets = await Secrets.load(settings);
    const audit = settings.auditLog === undefined ? undefined : await AuditLog.open(settings.auditLog);
    return new Host(settings, await chooseDriver(settings), secrets, audit);
  }

  /** A script could get round origin rules and read secrets, so both block scripts unless those are allowed. */
  get settingThatBlocksScripts(): string | undefined {
    const { allowScripts, allowedOrigins, blockedOrigins, secretsFile, secretVariables } = this.settings;
    if (allowScripts) return undefined;
    if (allowedOrigins) return 'ARC_MCP_ALLOWED_ORIGINS';
    if (blockedOrigins) return 'ARC_MCP_BLOCKED_ORIGINS';
    if (secretsFile !== undefined) return 'ARC_MCP_SECRETS';
    const [name] = Object.keys(secretVariables);
    return name && SECRET_PREFIX + name;
  }

  sourceMaps(): Promise<SourceMaps> {
    this.#sourceMaps ??= import('../tab/source-maps/source-maps.ts').then(
      ({ SourceMaps }) => new SourceMaps(this.rules),
    );
    return this.#sourceMaps;
  }

  async close(): Promise<void> {
    await new Deadline(STOP_MS).race(Promise.allSettled([...this.backgroundTasks].map((stop) => stop())));
    return this.driver.close();
  }
}
