import { validate } from '../../core/validation.ts';
import { problemsIn } from '../../flows/documents.ts';
import { ENVIRONMENT, ENVIRONMENT_VERSION, type Environment } from '../../flows/environment.ts';
import { environmentStore } from '../../flows/json-store.ts';
import { invalidArguments } from '../arguments.ts';
import { parseAddress } from '../browser/address.ts';
import type { Call } from '../call.ts';
import { confirmationFor } from './confirmation.ts';
import type { EnvironmentArgs } from './definitions.ts';
import { checkEmulation } from './tool-runner.ts';

function environmentFrom({ name, base_url, variables, emulate }: EnvironmentArgs, { session }: Call): Environment {
  checkEmulation(emulate);
  const baseUrl = base_url && parseAddress(base_url).replace(/\/$/, '');
  const parsed = validate(ENVIRONMENT, { version: ENVIRONMENT_VERSION, name, baseUrl, variables, emulate });
  if (!parsed.success) throw invalidArguments('environment', problemsIn(parsed.error).replace('baseUrl', 'base_url'));
  for (const [variable, value] of Object.entries(parsed.data.variables)) {
    if (session.host.secrets.mask(value) === value) continue;
    throw invalidArguments('environment', `variables.${variable}: It holds a secret. Give that as {{secret:NAME}}.`);
  }
  return parsed.data;
}

export async function handleEnvironment(args: EnvironmentArgs, call: Call): Promise<object> {
  const store = environmentStore(call.session.host.settings.flowsDir);
  const { name = '' } = args;
  switch (args.action) {
    case 'set': {
      const environment = environmentFrom(args, call);
      return { environment, path: await store.put(environment, confirmationFor(call, args.confirm)) };
    }
    case 'get':
      return { environment: await store.get(name), path: store.pathOf(name) };
    case 'list': {
      const { items, ...listing } = await store.list(args);
      const environments = items.map(({ version, variables, ...rest }) => ({
        ...rest,
        variables: Object.keys(variables),
      }));
      return { environments, ...listing };
    }
    case 'delete':
      await store.delete(name, confirmationFor(call, args.confirm));
      return { deleted: name };
  }
}
