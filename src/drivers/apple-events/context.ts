import type { Settings } from '../../core/settings.ts';
import { AgentWindow } from './agent-window.ts';
import { Bridge } from './bridge.ts';
import { Directory } from './directory.ts';

/** The parts of the driver that all the others work through. */
export interface Arc {
  settings: Settings;
  bridge: Bridge;
  agentWindow: AgentWindow;
  directory: Directory;
}

export function createArc(settings: Settings): Arc {
  const bridge = new Bridge(settings.osascript);
  const agentWindow = new AgentWindow(bridge, settings);
  return { settings, bridge, agentWindow, directory: new Directory(bridge, agentWindow) };
}
