import { defineToolset } from '../tool.ts';
import { emulate } from './emulate.ts';
import { mockRequests } from './mock-requests.ts';
import { storage } from './storage.ts';

export const DEVTOOLS_TOOLSET = defineToolset({ name: 'devtools', tools: [emulate, mockRequests, storage] });
