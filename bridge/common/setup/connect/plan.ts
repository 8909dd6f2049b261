import { basename, dirname, join } from 'node:path';
import { PRE_ALLOWED_TOOLS, PURPOSES, SERVER_NAME, type Purpose } from '../../agents/connection';
import type { AgentDefinition } from '../../agents/definition';
import { pathInside } from '../../base/files';
import { counted, listOf } from '../../base/text';
import {
  channelPurposes,
  launcherOf,
  predatesHooks,
  presence,
  wantedFiles,
  wantedPurposes,
  type SetupContext,
} from '../context';
import type { ConfigFile } from './config-file';
import type { Edit } from './file-work';
import { checkWritable, isSameContent, ReadOnlyError } from './files';
import { readReceipt, receiptText, type FileReceipt, type Receipt } from './receipt';
import { workOnFiles, type FileWorkplace } from './workplace';

export interface FileChange extends Edit {
  /** What will change, one sentence each. */
  readonly summary: readonly string[];
}

/** Making a plan writes nothing. Show it, get consent, then pass it to `applyPlan`. */
export interface SetupPlan {
  /** Empty when there is nothing to do. */
  readonly changes: readonly FileChange[];
  readonly notices: readonly string[];
  /** Those of the notices that say what the agent will ask of the user. */
  readonly reminders: readonly string[];
  /** The record from which Disconnect restores the files. */
  readonly receipt: { readonly path: string; readonly before?: string; readonly after?: string };
  /** Folders that Connect made, to be removed if they are empty. */
  readonly spareFolders: readonly string[];
}

const SUMMARIES: Record<Purpose, string> = {
  bridge: `Register the MCP server "${SERVER_NAME}".`,
  hooks: 'Add hooks that report status, add attachments to a prompt and record what a turn changes.',
  tools: `Allow these tools of Socratic Shell without a dialog: ${PRE_ALLOWED_TOOLS.join(', ')}.`,
  daemon: 'Stop the agent from starting its shared background server.',
  channel: 'Let it take asks from the editor with no keystrokes.',
  experimental: "Switch on the agent's experimental mode, with all its experimental features.",
};
const UNDO_SUMMARY = 'Take out what Socratic Shell added.';

function purposesOf(file: ConfigFile): Purpose[] {
  return 'text' in file ? [file.purpose] : [...new Set(file.entries.map(({ purpose }) => purpose))];
}

async function undoRecorded(record: FileReceipt, place: FileWorkplace): Promise<FileChange> {
  return { ...(await workOnFiles(place, 'planUndo', record)), summary: [UNDO_SUMMARY] };
}

/** A folder that bears our name is ours, with those in it, whether or not a receipt says so. */
function ownFoldersOf(file: string): string[] {
  const folders = [dirname(file), dirname(dirname(file))];
  return folders.slice(0, folders.findIndex((folder) => basename(folder) === SERVER_NAME) + 1);
}

function finishPlan(
  agent: AgentDefinition,
  draft: { changes: FileChange[]; notices: string[]; receipt: Receipt; records: FileReceipt[] },
): SetupPlan {
  const { receipt, records } = draft;
  const changes = draft.changes.filter(({ before, after }) => !isSameContent(before, after));
  for (const { path } of changes) checkWritable(path);
  const aboutDaemon = agent.connection?.notices?.daemon;
  const restart = `Restart any running ${agent.name} session for this to take effect.`;
  return {
    changes,
    notices: changes.length === 0 ? [] : [...draft.notices, restart],
    reminders: changes.length === 0 ? [] : draft.notices.filter((notice) => notice !== aboutDaemon),
    receipt: { path: receipt.path, before: receipt.text, after: receiptText(records) },
    spareFolders: [
      ...receipt.files.flatMap(({ folders }) => folders),
      ...changes.flatMap(({ path, after }) => (after === undefined ? ownFoldersOf(path) : [])),
    ],
  };
}

export interface ConnectChoices {
  readonly allowTools: boolean;
  /** Whether the user has agreed to the agent's experimental mode being switched on. */
  readonly experimental?: boolean;
}

/** Throws a SetupError for a file that cannot be read, parsed or written. */
export async function planConnect(
  agent: AgentDefinition,
  context: SetupContext,
  { allowTools, experimental }: ConnectChoices,
): Promise<SetupPlan> {
  const channel = await channelPurposes(agent, context, experimental);
  return planParts(agent, context, new Set([...wantedPurposes(allowTools), ...channel]), new Set(PURPOSES));
}

/** Brings the parts that an agent has up to date, and adds its channel. Throws as `planConnect` does. */
export async function planUpdate(
  agent: AgentDefinition,
  context: SetupContext,
  { experimental }: Pick<ConnectChoices, 'experimental'>,
): Promise<SetupPlan> {
  const purposes = await channelPurposes(agent, context, experimental);
  for (const purpose of wantedPurposes(true))
    if ((await presence(agent, context, new Set([purpose]))) !== 'none') purposes.add(purpose);
  if (await predatesHooks(agent, context)) purposes.add('hooks');
  return planParts(agent, context, purposes, purposes);
}

/** Puts in `purposes`, and takes out the others among `considered`. */
async function planParts(
  agent: AgentDefinition,
  context: SetupContext,
  purposes: ReadonlySet<Purpose>,
  considered: ReadonlySet<Purpose>,
): Promise<SetupPlan> {
  if (!agent.connection) throw new Error(`Socratic Shell does not know how to connect ${agent.name}.`);
  const receipt = await readReceipt(context.dataFolder, agent.id);
  const files = wantedFiles(agent, context, purposes);
  const changes: FileChange[] = [];
  const records: FileReceipt[] = [];
  const byHand: { path: string; text: string }[] = [];

  for (const file of files) {
    const { path } = file;
    const recorded = receipt.files.find((each) => each.path === path);
    const { earlier, change } = await workOnFiles(
      context,
      'planAddition',
      file,
      launcherOf(context),
      recorded,
    );
    if (!change) {
      if (earlier) records.push(earlier);
      continue;
    }
    if (change.byHand !== undefined) byHand.push({ path, text: change.byHand });
    records.push(change.record);
    const summary = change.lacking.map((purpose) => SUMMARIES[purpose]);
    if (earlier?.added.some(({ purpose }) => !purposes.has(purpose)))
      summary.push('Take out the parts that are no longer chosen.');
    changes.push({ ...change.edit, summary });
  }
  if (byHand.length > 0) throw new ReadOnlyError(byHand);

  // A record of another file is either a part now declined, or from another config folder, which stays connected.
  const possible = wantedFiles(agent, context, considered);
  for (const record of receipt.files.filter(({ path }) => !files.some((file) => file.path === path))) {
    if (possible.some(({ path }) => path === record.path)) changes.push(await undoRecorded(record, context));
    else records.push(record);
  }

  const notices = [...new Set(files.flatMap(purposesOf))].flatMap(
    (part) => agent.connection?.notices?.[part] ?? [],
  );
  return finishPlan(agent, { changes, notices, receipt, records });
}

/** Covers every config folder that was connected. Throws as `planConnect` does. */
export async function planDisconnect(agent: AgentDefinition, context: SetupContext): Promise<SetupPlan> {
  const receipt = await readReceipt(context.dataFolder, agent.id);
  const changes = await Promise.all(receipt.files.map((record) => undoRecorded(record, context)));
  for (const file of wantedFiles(agent, context, new Set([...wantedPurposes(true), 'channel']))) {
    if (changes.some(({ path }) => path === file.path)) continue;
    const edit = await workOnFiles(context, 'planUnrecordedUndo', file, context.launcher);
    changes.push({ ...edit, summary: [UNDO_SUMMARY] });
  }
  return finishPlan(agent, { changes, notices: [], receipt, records: [] });
}

/** The plan as plain text, for a consent dialog or a terminal. */
export function describePlan({ changes, notices }: SetupPlan): string {
  const files = changes.map(({ path, before, after, summary }) => {
    const verb = before === undefined ? 'Create' : after === undefined ? 'Delete' : 'Edit';
    return [`${verb} ${path}`, ...summary.map((line) => `  - ${line}`)].join('\n');
  });
  return [...files, ...notices].join('\n\n');
}

/** Several agents' plans in the room of one dialog, which on a desktop does not scroll. New files are only counted. */
export function describePlans(
  plans: readonly { readonly name: string; readonly plan: SetupPlan }[],
  home: string,
): string {
  const summaries = new Set(plans.flatMap(({ plan }) => plan.changes.flatMap(({ summary }) => summary)));
  const places = plans.map(({ name, plan: { changes } }) => {
    const edited = changes.flatMap(({ path, before }) => {
      const inHome = pathInside(home, path);
      return before === undefined ? [] : inHome === undefined ? path : join('~', inHome);
    });
    const created = changes.length - edited.length;
    const deeds = [
      ...(edited.length > 0 ? [`edit ${listOf(edited)}`] : []),
      ...(created > 0 ? [`create ${counted(created, 'file')}`] : []),
    ];
    return `${name}: ${deeds.join('; ')}`;
  });
  const parts = ['For each agent, as far as it applies:', ...[...summaries].map((line) => `  - ${line}`)];
  return [parts.join('\n'), places.join('\n'), ...plans.flatMap(({ plan }) => plan.reminders)].join('\n\n');
}

/** Makes all of a plan's changes or none. Throws a SetupError if a file has changed since the plan. */
export function applyPlan(
  { changes, receipt, spareFolders }: SetupPlan,
  place: FileWorkplace = {},
): Promise<void> {
  const bytesOf = (text?: string) => (text === undefined ? undefined : Buffer.from(text));
  const record = { path: receipt.path, before: bytesOf(receipt.before), after: bytesOf(receipt.after) };
  // The receipt outlasts the entries that it describes, in case this process is cut off.
  const ordered = record.after ? [record, ...changes] : [...changes, record];
  const steps = ordered.filter(({ before, after }) => !isSameContent(before, after));
  return workOnFiles(place, 'writeAll', steps, spareFolders);
}
