import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Settings } from '../core/settings.ts';

/** Where the person turns on remote debugging, in Chromium 144 and newer. */
export const SWITCH_PAGE = 'chrome://inspect/#remote-debugging';

/** The browsers that are the person's own, as `ARC_MCP_BROWSER` spells them. */
export type BrowserName = Exclude<Settings['browser'], 'auto' | 'default' | 'chromium'>;

interface AppFacts {
  /** As macOS knows the app, and as messages name it. */
  appName: string;
  bundleId?: string;
  /** What Linux calls its command and desktop file, and the ProgId by which Windows opens links in it. */
  otherIds?: string[];
  /** Where it keeps `DevToolsActivePort`, under the platform's folder for apps' data. */
  userDataFolders?: Partial<Record<NodeJS.Platform, string>>;
}

interface BrowserFacts extends AppFacts {
  /** Its scripting dictionary, as a key of `DIALECTS` in `choose.ts`. */
  dialect: string;
  /** Other apps with the same dictionary, which `ARC_MCP_APP` can name. */
  relatives?: AppFacts[];
}

export interface Browser extends BrowserFacts {
  name: BrowserName;
}

const BROWSERS: Record<BrowserName, BrowserFacts> = {
  arc: {
    appName: 'Arc',
    bundleId: 'company.thebrowser.Browser',
    dialect: 'arc',
    userDataFolders: { darwin: 'Arc/User Data' },
  },
  chrome: {
    appName: 'Google Chrome',
    bundleId: 'com.google.Chrome',
    otherIds: ['google-chrome', 'ChromeHTML'],
    dialect: 'chrome',
    userDataFolders: { darwin: 'Google/Chrome', linux: 'google-chrome', win32: 'Google/Chrome/User Data' },
    relatives: [
      {
        appName: 'Google Chrome Beta',
        bundleId: 'com.google.Chrome.beta',
        otherIds: ['google-chrome-beta', 'ChromeBHTML'],
        userDataFolders: {
          darwin: 'Google/Chrome Beta',
          linux: 'google-chrome-beta',
          win32: 'Google/Chrome Beta/User Data',
        },
      },
      {
        appName: 'Google Chrome Canary',
        bundleId: 'com.google.Chrome.canary',
        otherIds: ['google-chrome-canary', 'ChromeSSHTM'],
        userDataFolders: {
          darwin: 'Google/Chrome Canary',
          linux: 'google-chrome-canary',
          win32: 'Google/Chrome SxS/User Data',
        },
      },
      {
        appName: 'Chromium',
        bundleId: 'org.chromium.Chromium',
        otherIds: ['chromium', 'chromium-browser', 'ChromiumHTM'],
        userDataFolders: { darwin: 'Chromium', linux: 'chromium', win32: 'Chromium/User Data' },
      },
      { appName: 'Helium', bundleId: 'net.imput.helium' },
      { appName: 'Comet', bundleId: 'ai.perplexity.comet' },
    ],
  },
  brave: {
    appName: 'Brave Browser',
    bundleId: 'com.brave.Browser',
    otherIds: ['brave-browser', 'BraveHTML'],
    dialect: 'chrome',
    userDataFolders: {
      darwin: 'BraveSoftware/Brave-Browser',
      linux: 'BraveSoftware/Brave-Browser',
      win32: 'BraveSoftware/Brave-Browser/User Data',
    },
  },
  edge: {
    appName: 'Microsoft Edge',
    bundleId: 'com.microsoft.edgemac',
    otherIds: ['microsoft-edge', 'MSEdgeHTM'],
    dialect: 'chrome',
    userDataFolders: { darwin: 'Microsoft Edge', linux: 'microsoft-edge', win32: 'Microsoft/Edge/User Data' },
  },
  vivaldi: {
    appName: 'Vivaldi',
    bundleId: 'com.vivaldi.Vivaldi',
    otherIds: ['vivaldi-stable', 'VivaldiHTM'],
    dialect: 'chrome',
    userDataFolders: { darwin: 'Vivaldi', linux: 'vivaldi', win32: 'Vivaldi/User Data' },
  },
  dia: {
    appName: 'Dia',
    bundleId: 'company.thebrowser.dia',
    dialect: 'dia',
    userDataFolders: { darwin: 'Dia/User Data' },
  },
  safari: {
    appName: 'Safari',
    bundleId: 'com.apple.Safari',
    dialect: 'safari',
    relatives: [{ appName: 'Safari Technology Preview', bundleId: 'com.apple.SafariTechnologyPreview' }],
  },
};

const BUNDLE_ID = /^[\w-]+(?:\.[\w-]+){2,}$/;

function asApp(name: BrowserName, { appName, bundleId, otherIds, userDataFolders }: AppFacts): Browser {
  return { ...BROWSERS[name], name, appName, bundleId, otherIds, userDataFolders };
}

export const BROWSER_NAMES = Object.keys(BROWSERS) as BrowserName[];

/** Every app in the table, each browser before its relatives. */
export const KNOWN_APPS = BROWSER_NAMES.flatMap((name) =>
  [BROWSERS[name], ...(BROWSERS[name].relatives ?? [])].map((app) => asApp(name, app)),
);

function findApp(nameOrBundleId: string): Browser | undefined {
  // People say "Chrome Canary" and "Edge", and macOS ignores case.
  const simplify = (text = '') => text.toLowerCase().replace(/^(?:google|microsoft) /, '');
  return KNOWN_APPS.find((app) => [app.appName, app.bundleId].map(simplify).includes(simplify(nameOrBundleId)));
}

/** A browser's facts, with the names of `app` if that is to be driven in its place. */
export function browserNamed(name: BrowserName, app?: string): Browser {
  if (app === undefined) return asApp(name, BROWSERS[name]);
  return asApp(name, findApp(app) ?? { appName: app, bundleId: BUNDLE_ID.test(app) ? app : undefined });
}

function appDataFolder(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library/Application Support');
  if (process.platform === 'win32') return process.env.LOCALAPPDATA || join(homedir(), 'AppData/Local');
  return process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
}

export function userDataFolderOf({ userDataFolders }: Browser): string | undefined {
  const folder = userDataFolders?.[process.platform];
  return folder && join(appDataFolder(), folder);
}
