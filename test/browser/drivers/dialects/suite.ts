import { DRIVERS } from '../../../support/driver-list.ts';
import { onDrivers } from '../../../support/drivers.ts';

/** The listed drivers that work by Apple Events alone. */
export const DIALECTS = Object.keys(DRIVERS).filter((name) => !DRIVERS[name].devtools);

export const onEveryDialect = (name: string, declare: (app) => void, options?) =>
  onDrivers(DIALECTS, name, declare, options);
