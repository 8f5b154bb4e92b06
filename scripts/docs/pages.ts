import { renderSettings } from './settings.ts';
import { renderTools } from './tools.ts';

export const GENERATED_PAGES = { 'docs/tools.md': renderTools, 'docs/settings.md': renderSettings };
