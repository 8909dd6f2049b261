import path from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../../../bridge/common/base/errors';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import { counted, inert } from '../../../bridge/common/base/text';
import { systemClock } from '../../../bridge/common/base/time';
import type { Session, SessionSnapshot } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';
import { FILE_ICONS, FILES_LISTED, restRow } from '../../ui/diffs';
import { registerCommands } from '../../ui/editor';
import type { Row } from '../../ui/row';
import type { SessionPicker } from '../../ui/session-picker';
import type { SessionsView } from '../../ui/sessions-view';
import type { ChangedFile, Changes, Commit } from './changes';
import { diffTarget, openDiffs, registerBlobs, type DiffTarget } from './diffs.ui';
import { ChangeTracker, type Reading } from './tracker';

const { Collapsed } = vscode.TreeItemCollapsibleState;

const SIDES = {
  ahead: { words: 'ahead of', icon: 'arrow-up' },
  behind: { words: 'behind', icon: 'arrow-down' },
} as const;

const titleOf = (folder: string): string => `Worktree ${path.basename(folder)}`;

function opening(target: DiffTarget): vscode.Command {
  return { command: 'socraticShell.openDiffs', title: 'Open Diffs', arguments: [target] };
}

function changeRows(session: SessionSnapshot, reading: Reading): Row[] {
  const id = `${session.id}/changes`;
  if ('problem' in reading) {
    const problem = inert(reading.problem);
    const iconPath = new vscode.ThemeIcon('warning');
    return [{ id, label: 'Changes cannot be read', description: problem, tooltip: problem, iconPath }];
  }
  const { changes, commits } = reading;
  return [
    filesRow(id, titleOf(changes.root), changes),
    ...(['ahead', 'behind'] as const).flatMap((side) => sideRow(`${id}/${side}`, changes, side, commits)),
  ];
}

function filesRow(id: string, title: string, { root, files }: Changes): Row {
  const iconPath = new vscode.ThemeIcon('diff-multiple');
  if (files.length === 0) return { id: `${id}/none`, label: 'Worktree: nothing uncommitted', iconPath };
  return {
    id,
    label: `Worktree: ${counted(files.length, 'changed file')}`,
    tooltip: 'All that is uncommitted in this worktree, whoever changed it. Click to open the diffs.',
    iconPath,
    collapsibleState: Collapsed,
    command: opening({ folder: root, title }),
    children: [
      ...files.slice(0, FILES_LISTED).map((file) => fileRow(id, { folder: root, title }, file)),
      ...restRow(id, files.length - FILES_LISTED),
    ],
  };
}

function fileRow(parentId: string, target: DiffTarget, file: ChangedFile): Row {
  const { dir, base } = path.posix.parse(file.path);
  const status = file.renamedFrom === undefined ? file.status : `renamed from ${file.renamedFrom}`;
  return {
    id: `${parentId}/file/${file.path}`,
    label: inert(base),
    description: inert([dir, status].filter(Boolean).join(' · ')),
    tooltip: inert(`${file.path}, ${status}`),
    iconPath: new vscode.ThemeIcon(file.isRepository ? 'repo' : FILE_ICONS[file.status]),
    command: file.isRepository ? undefined : opening({ ...target, file: file.path }),
  };
}

function sideRow(id: string, changes: Changes, side: Commit['side'], commits: readonly Commit[]): Row[] {
  const { root: folder, upstream = '', [side]: count } = changes;
  if (!count) return [];
  const label = inert(`${counted(count, 'commit')} ${SIDES[side].words} ${upstream}`);
  const listed = commits
    .filter((commit) => commit.side === side)
    .map(({ id: commit, subject }) => ({
      id: `${id}/${commit}`,
      label: inert(subject) || '(no subject)',
      description: commit.slice(0, 7),
      tooltip: inert(subject),
      iconPath: new vscode.ThemeIcon('git-commit'),
      command: opening({ folder, commit, title: `${commit.slice(0, 7)} ${subject}` }),
    }));
  return [
    {
      id,
      label,
      tooltip: 'As of the last fetch. Click to open the diffs.',
      iconPath: new vscode.ThemeIcon(SIDES[side].icon),
      collapsibleState: Collapsed,
      command: opening({ folder, side, title: label }),
      children: [...listed, ...restRow(id, count - listed.length)],
    },
  ];
}

export interface ReviewParts {
  readonly sessions: Sessions;
  readonly picker: SessionPicker;
  readonly view: SessionsView;
}

/** What changed: the rows under a finished session, and their diffs. */
export function registerReview({ sessions, picker, view }: ReviewParts): Disposable {
  const trackers = new Map<string, ChangeTracker>();
  view.addRows((session) => {
    const reading = trackers.get(session.id)?.readingOf(session);
    return reading ? changeRows(session, reading) : [];
  });

  function track(session: Session): Disposable {
    const tracker = new ChangeTracker({
      onReading: () => view.redraw(),
      isWatched: () => vscode.window.state.focused,
      sessionCount: () => trackers.size,
      clock: systemClock,
    });
    const review = (): void => {
      if (view.isVisible && session.status.hasFinished) void tracker.review(session.snapshot());
    };
    trackers.set(session.id, tracker);
    return new Disposables(
      { dispose: () => trackers.delete(session.id) },
      session.onChange(review),
      view.onTick(review),
    );
  }

  async function open(argument: unknown): Promise<void> {
    try {
      const target = diffTarget.safeParse(argument).data;
      if (!target) throw new Error('The command needs a row of the Sessions view.');
      await openDiffs(target);
    } catch (error) {
      void vscode.window.showWarningMessage(`The changes cannot be shown. ${inert(messageOf(error))}`);
    }
  }

  async function showChanges(argument: unknown): Promise<void> {
    const session = await picker.sessionFor(argument, 'Show the Worktree’s Changes');
    if (session) await open({ folder: session.folder, title: titleOf(session.folder) });
  }

  return new Disposables(
    sessions.follow(track),
    registerBlobs(),
    registerCommands({ openDiffs: open, showChanges }),
  );
}
