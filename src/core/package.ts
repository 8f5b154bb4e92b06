import manifest from '../../package.json' with { type: 'json' };

export const PACKAGE: { name: string; version: string; engines: { node: string }; homepage?: string } = manifest;
