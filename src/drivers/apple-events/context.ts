import { join } from 'node:path';
import type { Settings } from '../../core/settings.ts';
import { AgentWindow } from './agent-window.ts';
import { Bridge } from './bridge.ts';
import type { Dialect } from './dialect.ts';
import { Pace } from './empty-replies/pace.ts';
import { TabRegistry } from './tab-registry.ts';

/** The parts of the driver that all the others work through. */
export interface DriverContext {
  dialect: Dialect;
  settings: Settings;
  bridge: Bridge;
  agentWindow: AgentWindow;
  registry: TabRegistry;
  /** Only for a browser that `mayReplyEmpty`. */
  pace?: Pace;
}

export function createContext(dialect: Dialect, settings: Settings): DriverContext {
  const bridge = new Bridge(dialect, settings.osascript, settings.userDataDir);
  const agentWindow = new AgentWindow(bridge, settings);
  const pace = dialect.mayReplyEmpty ? new Pace(join(settings.stateDir, dialect.name, 'turns.json')) : undefined;
  return { dialect, settings, bridge, agentWindow, pace, registry: new TabRegistry(bridge, agentWindow) };
}
