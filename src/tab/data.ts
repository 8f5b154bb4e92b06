import { exportsOf } from '../core/bundles.ts';
import type { DataCommands } from '../page/bundles/data.ts';
import type { CallOptions, Frame } from './frame.ts';
import { find, READS_WHOLE_PAGE } from './search.ts';
import type { Tab } from './tab.ts';

type Name = keyof DataCommands;
type ArgsOf<Command extends Name> = Parameters<DataCommands[Command]>[0];
type ValueOf<Command extends Name> = ReturnType<DataCommands[Command]>;

async function withBundle() {
  const { source } = await import('../generated/page-data.ts');
  return { ...READS_WHOLE_PAGE, payload: `${exportsOf(source)}.loadData` };
}

/** Sends the data bundle with a job's first command, to the frame in which the job's selector matches. */
export async function startJob<Command extends Name>(
  tab: Tab,
  name: Command,
  args: ArgsOf<Command>,
  options?: CallOptions,
) {
  const { frame, value } = await find(tab, 'data', { name, args }, { ...(await withBundle()), ...options });
  return { frame, value: value as ValueOf<Command> };
}

export async function continueJob<Command extends Name>(frame: Frame, name: Command, args: ArgsOf<Command>) {
  return (await frame.call('data', { name, args }, READS_WHOLE_PAGE)) as ValueOf<Command>;
}
