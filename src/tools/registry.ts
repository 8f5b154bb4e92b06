import { ToolError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import { abbreviate } from '../core/text.ts';
import { isReadOnly, type Tool } from './tool.ts';

/** The tools that a server has, given its settings. */
export class Registry {
  readonly #byName: Map<string, Tool>;

  constructor(
    all: Tool[],
    private readonly settings: Pick<Settings, 'toolsets' | 'readOnly'>,
  ) {
    const enabled = all.filter((tool) => settings.toolsets.includes(tool.toolset ?? 'browser'));
    this.#byName = new Map(enabled.map((tool) => [tool.name, tool]));
  }

  get listed(): Tool[] {
    return [...this.#byName.values()].filter((tool) => this.permits(tool));
  }

  permits(tool: Tool): boolean {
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
