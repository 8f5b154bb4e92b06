import type { Deadline } from '../../core/deadline.ts';
import type { Settings } from '../../core/settings.ts';
import type { FocusedSpace, Space, SpaceListing } from '../capabilities.ts';
import type { Driver } from '../driver.ts';
import type { DriverContext } from './context.ts';

/** Facts about the browsers that share one scripting dictionary. Their verbs are in `jxa/`. */
export interface Dialect {
  /** As `ARC_MCP_BROWSER` and the state files spell it. */
  name: string;
  /** As macOS knows the app, and as messages name it. */
  appName: string;
  /** Unknown for an app that `ARC_MCP_APP` gives by a name that `browsers.ts` lacks. */
  bundleId?: string;
  /** The JXA worker, bundled with this dialect's verbs. */
  workerSource: string;
  /** Whether `execute` gives the JSON text of a script's value, or the value itself. */
  result: 'json' | 'native';
  /** A script that is sent to a loading tab is never answered, so the `loading` verb goes before each. */
  hangsWhileLoading: boolean;
  /**
   * A tab is in one window and closes with it, and answers scripts whether or not it is selected. Without this, every
   * window lists every tab, as in Arc's sidebar.
   */
  tabsBelongToWindows?: boolean;
  /** After a restart an id may name another tab, so each request says which run of the browser it is for. */
  idsLastForOneRun?: boolean;
  /** No Apple Event is known to make a window. */
  cannotMakeWindows?: boolean;
  /** While the browser is behind another app, its selection can be neither read nor changed. */
  selectsOnlyInFront?: boolean;
  /** A script that follows the last too closely may get an empty reply, whether or not it has run. */
  mayReplyEmpty?: boolean;
  /** Each tab that is listed costs an event, so a read gets more time. */
  readsTabByTab?: boolean;
  /** How the browser refuses scripts while its switch for them is off, and what the person must do. */
  scriptsOff: {
    errorNumber: number;
    remedy: string;
    /** The remedy as a command prints it, where `remedy` speaks to an agent. */
    forPerson?: string;
  };
  /** The browser's own pages, which run no scripts. */
  internalUrl: RegExp;
  /** They might run scripts after all, so each script looks at where it is. */
  internalPagesRunScripts?: boolean;
  newTab: {
    /** What a new tab shows before it shows the URL that it was made with. */
    startUrl: string;
    /** A tab with any other URL is made at `startUrl`, and then navigated. */
    acceptedUrl: RegExp;
    refusedErrorNumber: number;
  };
  /** For a browser whose tabs have no ids, which the general driver needs. */
  Driver?: new (
    dialect: Dialect,
    settings: Settings,
  ) => Driver;
  spaces?: {
    list(context: DriverContext, deadline: Deadline): Promise<SpaceListing>;
    focus(context: DriverContext, idOrTitle: string, deadline: Deadline): Promise<FocusedSpace>;
    /** The named space, which must exist, or else the agent's space if there is one. */
    forNewTab(
      context: DriverContext,
      windowId: string,
      idOrTitle: string | undefined,
      deadline: Deadline,
    ): Promise<{ space: Space; index: number } | undefined>;
  };
  openLittleArc?(context: DriverContext, url: string, deadline: Deadline): Promise<void>;
}
