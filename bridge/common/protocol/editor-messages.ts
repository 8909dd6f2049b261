// Bridge to window: what the tools get_selection, get_diagnostics, show_code and reply_to_comment ask of the editor.
// The descriptions reach the model as part of the tools' schemas.
import * as z from 'zod/mini';
import { filePath, nothing, request } from './messages';

/** In the order of the editor's own numbers. */
export const SEVERITIES = ['error', 'warning', 'information', 'hint'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const DEFAULT_DIAGNOSTICS = 50;
export const MAX_DIAGNOSTICS = 200;
const MAX_COMMENT_REPLY_CHARACTERS = 32_000;

const described = <T extends z.ZodMiniType>(schema: T, text: string): T => schema.check(z.describe(text));
const optionalText = (text: string) => described(z.optional(z.string()), text);
const fromOne = z.int().check(z.gte(1));
const givenPath = filePath.check(z.minLength(1));
const shownPath = described(z.string(), 'Relative to your working folder when inside it, else absolute.');
const notice = optionalText('What to know about this answer.');

export const selectionAnswer = z.object({
  selections: z.array(
    z.object({
      path: shownPath,
      startLine: fromOne,
      endLine: fromOne,
      language: z.string(),
      note: optionalText(
        'How the text differs from the file on disk: unsaved, a revision, or a notebook cell.',
      ),
      text: optionalText('Exactly what is selected.'),
      withheld: optionalText('Why there is no text.'),
    }),
  ),
  cursor: z.optional(z.object({ path: shownPath, line: fromOne })),
  notice,
});
export const getSelection = request('getSelection', nothing, selectionAnswer);

export const diagnosticsQuery = z.object({
  path: described(
    z.optional(givenPath),
    'A file or folder, absolute or from your working folder. Without it, all files.',
  ),
  severity: described(
    z.optional(z.enum(SEVERITIES)),
    'The mildest kind to include. The default is information.',
  ),
  limit: described(
    z.optional(fromOne.check(z.lte(MAX_DIAGNOSTICS))),
    `The most to return. The default is ${DEFAULT_DIAGNOSTICS}.`,
  ),
});
export const diagnosticsAnswer = z.object({
  diagnostics: z.array(
    z.object({
      path: shownPath,
      cell: described(z.optional(fromOne), 'In a notebook, the cell that the lines count from.'),
      line: fromOne,
      column: fromOne,
      endLine: fromOne,
      severity: z.enum(SEVERITIES),
      source: z.optional(z.string()),
      code: z.optional(z.string()),
      message: z.optional(z.string()),
      withheld: optionalText('Why there is no message.'),
    }),
  ),
  total: described(z.int(), 'How many match, returned or not.'),
  truncated: z.boolean(),
  notice,
});
export const getDiagnostics = request('getDiagnostics', diagnosticsQuery, diagnosticsAnswer);

export const codeToShow = z.object({
  path: described(givenPath, 'A file, absolute or from your working folder.'),
  startLine: described(fromOne, 'The first line, counting from 1.'),
  endLine: described(z.optional(fromOne), 'The last line. The default is startLine.'),
});
export const shownCode = z.object({ path: shownPath, startLine: fromOne, endLine: fromOne });
export const showCode = request('showCode', codeToShow, shownCode);

export const commentReply = z.object({
  comment: described(fromOne, 'The number that the prompt gives the comment.'),
  text: described(
    z.string().check(z.minLength(1), z.maxLength(MAX_COMMENT_REPLY_CHARACTERS)),
    'Your answer to that comment alone, in Markdown.',
  ),
});
export const replyToComment = request('replyToComment', commentReply, nothing);
