// What the demo's agent does with a prompt, in place of a model.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { isInside } from '../../../bridge/common/base/files';

const SHOWN_LINES = 20;
const REMARKS = { '.py': '# The demo agent was here.', '.css': '/* The demo agent was here. */' };

export interface Hands {
  hook(event: string, payload: object): Promise<string>;
  /** Gives the text that one of the bridge's tools returned. */
  callTool(name: string, input: Record<string, unknown>): Promise<string>;
}

function excerptOf(whole: string) {
  const lines = whole.trimEnd().split('\n');
  const rest = lines.length > SHOWN_LINES ? [`(and ${lines.length - SHOWN_LINES} more lines)`] : [];
  return [...lines.slice(0, SHOWN_LINES), ...rest].join('\n');
}

/** Puts a remark above the lines that were asked about, if they are in its own folder. Gives that file's name. */
async function edit(prompt: string, { hook }: Hands) {
  const [, name = '', line] = / about (\S+?):(\d+)/.exec(prompt) ?? [];
  const [file, remark] = [path.resolve(name), REMARKS[path.extname(name)]];
  if (!remark || !isInside(process.cwd(), file) || !existsSync(file)) return undefined;
  const call = { tool_name: 'Edit', tool_input: { file_path: file } };
  await hook('PreToolUse', call);
  const lines = readFileSync(file, 'utf8').split('\n');
  writeFileSync(file, lines.toSpliced(Number(line) - 1, 0, remark).join('\n'));
  await hook('PostToolUse', call);
  return name;
}

export async function answerAsDemo(prompt: string, hands: Hands) {
  const comments = [...prompt.trimEnd().matchAll(/^Comment (\d+), on \S+: (.*)/gm)];
  for (const [, number, text] of comments)
    await hands.callTool('reply_to_comment', { comment: Number(number), text: `I have read “${text}”.` });
  if (comments.length > 0) return 'I have answered each comment.';

  const edited = await edit(prompt, hands);
  const id = /socratic-shell attachment ([\w-]+)/.exec(prompt)?.[1];
  const attachment = id && (await hands.callTool('get_attachment', { id }));
  return [
    `I am no AI. A real agent would now answer this:\n${excerptOf(prompt)}`,
    attachment && `get_attachment ${id} returned:\n${excerptOf(attachment)}`,
    edited && `I have added a line to \`${edited}\`, for you to review and undo.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
