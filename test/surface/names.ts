import { ERROR_CODES } from '../../src/core/errors.ts';
import { SETTINGS } from '../../src/core/settings.ts';
import { runCli, startServer } from '../support/server.ts';

/** One line for each thing that a caller may rely on in a schema. */
function promisesOf(schema, path: string): string[] {
  const kinds = [schema.type ?? []].flat().map((type) => `${path} takes ${type}`);
  return [
    ...(schema.enum?.map((value) => `${path} takes ${JSON.stringify(value)}`) ?? kinds),
    ...('default' in schema ? [`${path} defaults to ${JSON.stringify(schema.default)}`] : []),
    ...(schema.anyOf ?? []).flatMap((each) => promisesOf(each, path)),
    ...(schema.items ? promisesOf(schema.items, `${path}[]`) : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, property]) => [
      ...promisesOf(property, `${path}.${name}`),
      ...(schema.required?.includes(name) ? [`${path}.${name} is required`] : []),
    ]),
  ];
}

/** A setting that has choices lists them when it refuses another value. */
function choicesOf(setting): string[] {
  try {
    setting.read('none of these');
    return [];
  } catch (error) {
    return /is not one of (.+)/.exec(error.message)?.[1].split(', ') ?? [];
  }
}

function promisesOfSetting(setting): string[] {
  const name = `setting ${setting.variable}`;
  const fallback = setting.read(undefined);
  return [
    name,
    ...choicesOf(setting).map((choice) => `${name} takes "${choice}"`),
    ...(fallback === undefined ? [] : [`${name} defaults to ${JSON.stringify(fallback)}`]),
  ];
}

/** A line such as `cli bug replay --live` for each flag of the command and of those below it. */
export async function flagsOf(command: string[]): Promise<string[]> {
  const { stdout } = await runCli([...command, '--help']);
  const [options, commands = ''] = stdout.split('\nSettings')[0].split('\nCommands:');
  const flags = [...options.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)/gm)].flatMap(([, ...both]) => both.filter(Boolean));
  const lines = flags.map((flag) => ['cli', ...command, flag].join(' '));
  for (const [, name] of commands.matchAll(/^ {2}(?!help )([a-z-]+)/gm)) {
    lines.push(...(await flagsOf([...command, name])));
  }
  return lines;
}

/** Every public name of this build, a line each. */
export async function publicNames(): Promise<string[]> {
  const [plain, whole] = await Promise.all([
    startServer(),
    startServer({ ARC_MCP_TOOLSETS: 'browser,testing,devtools' }),
  ]);
  try {
    const { client } = whole;
    const { prompts } = await client.listPrompts();
    const { tools } = await client.listTools();
    return [
      ...(await plain.client.listTools()).tools.map(({ name }) => `tool ${name} is in the default toolset`),
      ...tools.flatMap(({ name, inputSchema }) => promisesOf(inputSchema, `tool ${name}`)),
      ...tools.filter((tool) => tool.annotations.readOnlyHint).map(({ name }) => `tool ${name} is read-only`),
      ...prompts.flatMap(({ name, arguments: all = [] }) => [
        `prompt ${name}`,
        ...all.map((each) => `prompt ${name}.${each.name}${each.required ? ' is required' : ''}`),
      ]),
      ...(await client.listResources()).resources.map(({ uri }) => `resource ${uri}`),
      ...(await client.listResourceTemplates()).resourceTemplates.map(({ uriTemplate }) => `resource ${uriTemplate}`),
      ...ERROR_CODES.map((code) => `error ${code}`),
      ...Object.values(SETTINGS).flatMap(promisesOfSetting),
      ...(await flagsOf([])),
    ];
  } finally {
    await Promise.all([plain.stop(), whole.stop()]);
  }
}
