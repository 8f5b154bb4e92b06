import { ToolError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import { abbreviate } from '../core/text.ts';
import type { Driver } from '../drivers/driver.ts';
import { BROWSER_TOOLSET } from './browser/toolset.ts';
import { DEVTOOLS_TOOLSET } from './devtools/toolset.ts';
import { httpRequest } from './testing/http-request.ts';
import { TESTING_TOOLSET } from './testing/toolset.ts';
import { type Feature, isReadOnly, type JsonSchema, jsonSchemaOf, type Tool } from './tool.ts';

export const TOOLSETS = [BROWSER_TOOLSET, TESTING_TOOLSET, DEVTOOLS_TOOLSET];

/** The tools that a server has, given its settings and its browser. */
export class Registry {
  readonly recordsTraffic: boolean;
  readonly #byName: Map<string, Tool>;

  constructor(
    private readonly settings: Pick<Settings, 'toolsets' | 'readOnly'>,
    private readonly driver?: Driver,
  ) {
    const enabled = TOOLSETS.filter(({ name }) => settings.toolsets.includes(name));
    this.recordsTraffic = enabled.some((toolset) => toolset.recordsTraffic);
    this.#byName = new Map(enabled.flatMap(({ tools }) => tools).map((tool) => [tool.name, tool]));
  }

  get listed(): Tool[] {
    return [...this.#byName.values()].filter((tool) => this.#permits(tool) && this.#offers(tool.needs));
  }

  /** Clients of `chromium` were always offered every tool, and may rely on that. */
  #offers(feature: Feature | undefined): boolean {
    if (feature === 'testing') return this.settings.toolsets.includes(feature);
    return !feature || !this.driver || this.driver.name === 'chromium' || this.driver[feature] !== undefined;
  }

  /** The tool as a client is told of it. An argument that is left out is still taken, and gives `unsupported`. */
  describe(tool: Tool): { description: string; inputSchema: JsonSchema } {
    const schema = jsonSchemaOf(tool);
    const offered = Object.entries(schema.properties ?? {}).filter(([name]) =>
      this.#offers(tool.argumentsNeed?.[name]),
    );
    return {
      description: tool.description.replaceAll('the browser', (phrase) => this.driver?.appName ?? phrase),
      inputSchema: { ...schema, properties: Object.fromEntries(offered) },
    };
  }

  checkPermitted(tool: Tool): void {
    if (this.#permits(tool)) return;
    throw new ToolError('blocked', `${tool.name} changes things, and ARC_MCP_READ_ONLY is set.`);
  }

  #permits(tool: Tool): boolean {
    return !this.settings.readOnly || isReadOnly(tool) || Boolean(tool.runsSteps);
  }

  /** The command line runs flows without the testing toolset, which one of their tools belongs to. */
  requireForStep(name: string): Tool {
    return name === httpRequest.name ? httpRequest : this.require(name);
  }

  /** Also finds a tool that is not listed, so that a call to it is refused by name. */
  require(name: string): Tool {
    const tool = this.#byName.get(name);
    if (tool) return tool;
    const names = this.listed.map((each) => each.name).join(', ');
    throw new ToolError('invalid_arguments', `Unknown tool ${abbreviate(name, 100)}. The tools are ${names}.`);
  }
}
