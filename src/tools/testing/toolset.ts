import { bug } from '../bugs/definition.ts';
import { environment, runFlows, runs } from '../flows/definitions.ts';
import { defineToolset } from '../tool.ts';
import { crawlSite } from './crawl.ts';
import { httpRequest } from './http-request.ts';
import { probePage } from './probe.ts';

export const TESTING_TOOLSET = defineToolset({
  name: 'testing',
  tools: [environment, runFlows, runs, bug, probePage, crawlSite, httpRequest],
  recordsTraffic: true,
});
