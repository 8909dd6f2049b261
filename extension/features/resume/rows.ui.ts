import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { Catalog } from '../../../bridge/common/agents/catalog';
import { counted, inert } from '../../../bridge/common/base/text';
import type { Resumable } from '../../../bridge/common/store/resumable';
import { durationLabel, folderLabel } from '../../ui/labels';
import { rowName, type Row } from '../../ui/row';
import { groupRow } from '../../ui/rows';
import type { EndedSession } from './keeper';
import { nameOfEnded } from './wording';

const MAX_ROWS = 8;

export const endedArgument = z.object({ endedId: z.string() });

function wordsFor(ended: Resumable, catalog: Catalog) {
  const { agent, seenAt, summary, folder } = ended;
  const definition = catalog.find(({ id }) => id === agent);
  return {
    name: inert(nameOfEnded(ended, definition)),
    agent: inert(definition?.name ?? agent),
    age: `${durationLabel(Date.now() - seenAt)} ago`,
    summary: inert(summary ?? ''),
    place: folderLabel(folder),
  };
}

const resumeCommand = (...args: unknown[]): vscode.Command => ({
  command: 'socraticShell.resumeSession',
  title: 'Resume Session',
  arguments: args,
});

export function endedRows(
  ended: readonly EndedSession[],
  catalog: Catalog,
  isResuming: (id: string) => boolean,
): Row[] {
  const rows: Row[] = ended.slice(0, MAX_ROWS).map((session): Row & z.infer<typeof endedArgument> => {
    const { id, queued } = session;
    const { name, agent, age, summary, place } = wordsFor(session, catalog);
    const asks = queued > 0 && `${queued} queued`;
    return {
      id: `ended/${id}`,
      endedId: id,
      label: rowName(name),
      // Several often share a name and a folder, and then only the summary tells them apart.
      description: isResuming(id) ? 'resuming…' : [asks, age, summary || agent].filter(Boolean).join(' · '),
      tooltip: [name, `${agent}, ended ${age}`, place, summary, 'Click to resume it.']
        .filter(Boolean)
        .join('\n'),
      iconPath: new vscode.ThemeIcon(isResuming(id) ? 'loading~spin' : 'history'),
      contextValue: 'endedSession',
      command: resumeCommand({ id }),
    };
  });
  const older = ended.length - MAX_ROWS;
  if (older > 0) {
    const iconPath = new vscode.ThemeIcon('ellipsis');
    rows.push({
      id: 'ended/older',
      label: `${counted(older, 'older session')}…`,
      iconPath,
      command: resumeCommand(),
    });
  }
  return groupRow('Ended', rows);
}

/** This workspace's come first. */
export async function pickEnded(
  title: string,
  ended: readonly Resumable[],
  workspace: string,
  catalog: Catalog,
): Promise<Resumable | undefined> {
  const isForeign = (session: Resumable): number => Number(session.workspace !== workspace);
  const rows = ended
    .toSorted((one, other) => isForeign(one) - isForeign(other))
    .map((session) => {
      const { name, agent, age, summary, place } = wordsFor(session, catalog);
      const description = [name !== agent && agent, age, summary].filter(Boolean).join(' · ');
      return { session, label: `$(history) ${name}`, description, detail: `$(folder) ${place}` };
    });
  const placeHolder = rows.length > 0 ? 'Which session?' : 'No ended session can be resumed';
  const options = { title, placeHolder, matchOnDescription: true, matchOnDetail: true };
  return (await vscode.window.showQuickPick(rows, options))?.session;
}
