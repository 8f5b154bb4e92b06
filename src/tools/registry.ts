import { ToolError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import { abbreviate } from '../core/text.ts';
import { BROWSER_TOOLSET } from './browser/toolset.ts';
import { TESTING_TOOLSET } from './testing/toolset.ts';
import { isReadOnly, type Tool } from './tool.ts';

export const TOOLSETS = [BROWSER_TOOLSET, TESTING_TOOLSET];

/** The tools that a server has, given its settings. */
export class Registry {
  readonly recordsTraffic: boolean;
  readonly #byName: Map<string, Tool>;

  constructor(private readonly settings: Pick<Settings, 'toolsets' | 'readOnly'>) {
    const enabled = TOOLSETS.filter(({ name }) => settings.toolsets.includes(name));
    this.recordsTraffic = enabled.some((toolset) => toolset.recordsTraffic);
    this.#byName = new Map(enabled.flatMap(({ tools }) => tools).map((tool) => [tool.name, tool]));
  }

  get listed(): Tool[] {
    return [...this.#byName.values()].filter((tool) => this.#permits(tool));
  }

  checkPermitted(tool: Tool): void {
    if (this.#permits(tool)) return;
    throw new ToolError('blocked', `${tool.name} changes things, and ARC_MCP_READ_ONLY is set.`);
  }

  #permits(tool: Tool): boolean {
    return !this.settings.readOnly || isReadOnly(tool) || Boolean(tool.runsSteps);
  }

  /** Also finds a tool that read-only mode hides, so that a call to it is refused by name. */
  require(name: string): Tool {
    const tool = this.#byName.get(name);
    if (tool) return tool;
    const names = this.listed.map((each) => each.name).join(', ');
    throw new ToolError('invalid_arguments', `Unknown tool ${abbreviate(name, 100)}. The tools are ${names}.`);
  }
}
