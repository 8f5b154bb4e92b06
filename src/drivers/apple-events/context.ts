import type { Settings } from '../../core/settings.ts';
import { AgentWindow } from './agent-window.ts';
import { Bridge } from './bridge.ts';
import { TabRegistry } from './tab-registry.ts';

/** The parts of the driver that all the others work through. */
export interface Arc {
  settings: Settings;
  bridge: Bridge;
  agentWindow: AgentWindow;
  registry: TabRegistry;
}

export function createArc(settings: Settings): Arc {
  const bridge = new Bridge(settings.osascript);
  const agentWindow = new AgentWindow(bridge, settings);
  return { settings, bridge, agentWindow, registry: new TabRegistry(bridge, agentWindow) };
}
