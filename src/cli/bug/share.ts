import { readBugFile, readPacked } from '../../bugs/file.ts';
import { exposedSecrets, notMaskedIn } from '../../bugs/sharing/exposure.ts';
import { createGist, gistFilesOf } from '../../bugs/sharing/gist.ts';
import { GitHub } from '../../bugs/sharing/github.ts';
import { ToolError, toFailure } from '../../core/errors.ts';
import { readSettings, type Settings } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import { Secrets } from '../../privacy/secrets.ts';
import { AuditLog } from '../../session/audit.ts';
import { confirm } from '../ask.ts';
import { type Report, section, textOf } from '../report.ts';

export type ShareFlags = { public?: boolean; yes?: boolean };

async function agrees(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) {
    const message =
      'Nothing was sent, as there is no terminal to ask on. Give --yes to share the file without being asked.';
    throw new ToolError('confirmation_required', message);
  }
  return confirm(question);
}

async function showAndSend(flags: ShareFlags, path: string, github: GitHub, settings: Settings): Promise<Report> {
  const { token, api } = github;
  if (settings.readOnly) {
    throw new ToolError('blocked', 'Nothing was sent, because ARC_MCP_READ_ONLY is set. Unset it to share the file.');
  }
  github.checkAddress(api.href);
  if (!token) throw new ToolError('invalid_arguments', 'Set GITHUB_TOKEN to a personal token that may make gists.');
  // Read once, so that what is sent is what was shown.
  const packed = await readPacked(path);
  const files = gistFilesOf(packed);
  const bug = await readBugFile(packed);
  const secrets = new Secrets(new Map([...(await Secrets.load(settings)).byName, ['GITHUB_TOKEN', { value: token }]]));
  const exposed = exposedSecrets(bug, secrets);
  if (exposed.includes('GITHUB_TOKEN')) {
    const advice = 'Make it a secret, as ARC_MCP_SECRET_GITHUB_TOKEN, and capture again.';
    throw new ToolError('blocked', `Nothing was sent: ${path} holds the value of GITHUB_TOKEN. ${advice}`);
  }

  const notMasked = notMaskedIn(bug, (text) => secrets.mask(text));
  if (exposed.length > 0) notMasked.secrets = exposed.map((name) => `The value of your secret ${name}`);
  const isPublic = Boolean(flags.public);
  const audience = isPublic
    ? 'A public gist is listed for everyone.'
    : 'Anyone who has its address can read a secret gist.';
  const preview = [
    `${path} has ${plural(bug.about.masked.length, 'masked value')}. This is not masked:`,
    ...Object.entries(notMasked).flatMap(([kind, lines]) => section(kind, lines)),
    '`bug inspect FILE --html OUT` shows all of it.',
    audience,
  ];
  console.error(textOf(preview));
  const kind = isPublic ? 'public' : 'secret';
  if (!flags.yes && !(await agrees(`Send it to ${api.origin} as a ${kind} gist?`))) {
    return { result: { shared: false, notMasked }, lines: ['Nothing was sent.'], isNegative: true };
  }
  const { id, url } = await createGist(github, { description: `Bug file: ${bug.flow.name}`, public: isPublic, files });
  return { result: { shared: true, url, id, public: isPublic, bytes: packed.zip.length, notMasked }, lines: [url] };
}

/** Shows what the file gives away, asks, and makes a gist of it. Only the gist's address goes to stdout. */
export async function share(flags: ShareFlags, path: string): Promise<Report> {
  const settings = readSettings();
  const github = new GitHub(settings);
  const audit = settings.auditLog === undefined ? undefined : await AuditLog.open(settings.auditLog);
  const startedAt = new Date();
  const record = (outcome: string) =>
    audit?.write({
      time: startedAt.toISOString(),
      requestId: crypto.randomUUID(),
      tool: 'bug share',
      tab: null,
      origin: github.api.origin,
      outcome,
      durationMs: Date.now() - startedAt.getTime(),
    });
  try {
    const report = await showAndSend(flags, path, github, settings);
    await record(report.isNegative ? 'cancelled' : 'ok');
    return report;
  } catch (error) {
    await record(toFailure(error).code);
    throw error;
  }
}
