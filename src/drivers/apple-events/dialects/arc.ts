import type { Dialect } from '../dialect.ts';

export const arc: Dialect = {
  name: 'arc',
};
