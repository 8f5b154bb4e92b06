import { arch, platform, release } from 'node:os';
import { z } from 'zod/v3';
import type { CauseCode } from '../core/cause.ts';
import type { BrowserState } from '../drivers/capabilities.ts';
import { type Exchange, LEVELS } from '../drivers/log.ts';
import { NETWORKS } from '../drivers/overrides.ts';
import { fingerprintOf } from '../flows/fingerprint.ts';
import type { Flow, Step } from '../flows/format.ts';
import type { Evidence } from '../flows/runner/evidence.ts';
import type { Encoded } from '../page/storage/encoding.ts';

export const BUG_VERSION = 1;
const MASK_KINDS = ['secret', 'password', 'cookie', 'authorization', 'token', 'key'] as const;
export type MaskKind = (typeof MASK_KINDS)[number];

const line = z.string().max(2_000);
const pixels = z.number().int().min(1).max(10_000);
const webOrigin = line.refine((text) => /^https?:\/\/[^/]+$/.test(text) && URL.canParse(text), 'Not a web origin');

const EMULATION = z
  .object({
    device: line,
    width: pixels,
    height: pixels,
    colorScheme: z.enum(['light', 'dark']),
    locale: line,
    timezone: line,
    geolocation: z.object({ latitude: z.number(), longitude: z.number(), accuracy: z.number().optional() }),
    network: z.enum(NETWORKS),
  })
  .partial();

const METADATA = z.object({
  generator: z.object({ name: line, version: line }),
  browser: z.object({ name: line, version: line.optional() }),
  os: z.object({ platform: line, release: line, arch: line }),
  viewport: z.object({ width: pixels, height: pixels }).optional(),
  /** The page's locale and time zone, and all else that was emulated in its tab. */
  emulation: EMULATION.optional(),
  /** When the first request was made. An offline replay's clock starts there. */
  startedAt: z.string().datetime().optional(),
  createdAt: z.string().datetime(),
  gitCommit: line.optional(),
  /** `live` means that the file has no recorded bodies. */
  replay: z.enum(['offline', 'live']),
  /** What the capture could not see, in plain words. */
  missing: z.array(line).max(1_000),
  masked: z.array(z.object({ kind: z.enum(MASK_KINDS), name: z.string(), standIn: line, count: z.number() })),
  /** Private values that the page's code also uses as names, and in how many places they were left. */
  unmasked: z.array(z.object({ kind: z.enum(MASK_KINDS), name: z.string(), count: z.number() })).optional(),
  /** What a replay enters for each `{{secret:NAME}}`. */
  standIns: z.record(z.string().max(20_000)),
  /** What `{{$unique}}` stood for. */
  unique: line.optional(),
});

/** The part of a manifest that is needed to check a file's integrity. */
export const HASHES = z.object({ entries: z.record(z.string().regex(/^[\da-f]{64}$/)) });
export const MANIFEST = METADATA.merge(HASHES).extend({ version: z.literal(BUG_VERSION) });

const optionalText = z.string().optional();
const CAUSE = z.object({
  // A later version may know more codes, which then match no failure of a replay.
  code: line.transform((code) => code as CauseCode).optional(),
  elements: z
    .array(z.object({ tag: z.string(), id: optionalText, class: optionalText, name: optionalText }))
    .optional(),
  text: optionalText,
  url: optionalText,
  field: z.number().int().min(0).optional(),
});

export const FAILURE = z.object({
  failedIndex: z.number().int().min(0),
  code: line,
  error: z.string(),
  cause: CAUSE.optional(),
  expected: z.unknown(),
  actual: z.unknown(),
  url: z.string().optional(),
  fingerprint: line,
});

const MESSAGE = z.object({
  level: z.enum(LEVELS),
  text: z.string(),
  count: z.number().optional(),
  stack: optionalText,
  url: optionalText,
});
export const CONSOLE = z.array(MESSAGE).max(10_000);

export const COOKIE = z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string(),
  path: z.string(),
  httpOnly: z.boolean(),
  secure: z.boolean(),
  sameSite: z.enum(['Strict', 'Lax', 'None']).optional(),
});
const items = z.record(z.string());

const keyPath = z.union([z.string(), z.array(z.string())]);
/** The page that decodes a value refuses a malformed one. */
const encoded = z.custom<Encoded>((value) => value !== undefined);

const DATABASE = z.object({
  name: z.string(),
  version: z.number().int().min(1),
  stores: z.array(
    z.object({
      name: z.string(),
      keyPath: keyPath.nullable(),
      autoIncrement: z.boolean(),
      indexes: z.array(z.object({ name: z.string(), keyPath, unique: z.boolean(), multiEntry: z.boolean() })),
      records: z.array(z.tuple([encoded, encoded])),
    }),
  ),
});
const STORAGE = z.object({
  origin: webOrigin,
  localStorage: items,
  sessionStorage: items,
  indexedDB: z.array(DATABASE).optional(),
});

export const STATE = z.object({
  cookies: z.array(COOKIE).max(5_000),
  storage: z.array(STORAGE).max(400),
  /** The values that the setup saved and the steps use. */
  values: items.optional(),
});

export const MAX_UPLOADS = 100;
export const UPLOADS = z.array(z.object({ type: line, base64: z.string() })).max(MAX_UPLOADS);

/** A file that the steps upload. They name the nth one `uploads/N/NAME`. */
export interface Upload {
  type: string;
  content: Buffer;
}

export type BugMetadata = z.output<typeof METADATA>;
export type State = z.output<typeof STATE>;

/** What happened in the browser. */
export interface BugContent extends Pick<Evidence, 'outline' | 'screenshot'> {
  flow: Flow;
  /** The flows that ran before it, the first one first. Only a live replay runs them. */
  setups?: Flow[];
  uploads?: Upload[];
  failure: z.output<typeof FAILURE>;
  console: z.output<typeof CONSOLE>;
  exchanges: Exchange[];
  state: State;
}

export interface Bug extends BugContent {
  about: BugMetadata;
  /** The key that signed its file. Anyone can sign a file, so compare this with the id of a key that you trust. */
  keyId?: string;
}

/** A captured failure before anything is masked. It must never be written. */
export interface UnredactedBug {
  content: BugContent;
  about: Pick<BugMetadata, 'browser' | 'viewport' | 'emulation' | 'startedAt' | 'replay' | 'missing' | 'unique'>;
  /** The values that are known to be private, by the names that the steps use for them. */
  known: {
    secrets: ReadonlyMap<string, string>;
    passwords: ReadonlyMap<string, string>;
    /** Passwords that were typed in steps that the file leaves out. */
    otherPasswords: string[];
    /** Set if the flow has a setup: the cookies and storage that it may have left. */
    inherited?: BrowserState[];
  };
}

export const allStepsOf = ({ setups = [], flow }: BugContent) => [...setups, flow].flatMap(({ steps }) => steps);

export const thisSystem = (): BugMetadata['os'] => ({ platform: platform(), release: release(), arch: arch() });

/** Computed again, since the stored one may be from a version that hashed the wording of the message. */
export function fingerprintOfBug({ flow, failure }: BugContent): string {
  return fingerprintOf(flow.steps[failure.failedIndex] as Step, failure);
}
