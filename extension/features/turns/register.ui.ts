import { messageOf, type Log } from '../../../bridge/common/base/errors';
import { Disposables, type Disposable } from '../../../bridge/common/base/events';
import type { Turn } from '../../../bridge/common/turns/store';
import type { Sessions } from '../../sessions/sessions';
import { onSettingChange, setting } from '../../ui/editor';
import { secretPatterns } from '../../ui/secret-guard';
import type { SessionsView } from '../../ui/sessions-view';
import { registerTurnCommands } from './commands.ui';
import { registerVersions } from './diffs.ui';
import { registerHunks } from './hunks.ui';
import { sessionsByFile } from './reviewing';
import { EndedTurnsView, sessionRows, type Sharers, type TurnRow } from './rows.ui';
import type { Turns, TurnSettings } from './turns';
import { UndoCommands } from './undo.ui';
import { UserEdits } from './user-edits';
import { watchUserEdits } from './user-edits.ui';

export function turnSettings(): TurnSettings {
  return {
    isOn: setting('turns.keep', true),
    maxBytes: Math.max(1, setting('turns.maxMegabytes', 500)) * 1e6,
    keepDays: Math.max(1, setting('turns.maxDays', 14)),
    secrets: secretPatterns(),
  };
}

export interface TurnsParts {
  readonly turns: Turns;
  readonly sessions: Sessions;
  readonly view: SessionsView;
  readonly workspace: string;
  readonly log: Log;
}

/** Each session's turns in the view, with their diffs, undo and redo. */
export function registerTurns({ turns, sessions, view, workspace, log }: TurnsParts): Disposable {
  const { kept } = turns;
  const undo = new UndoCommands(turns, sessions);
  const endedView = new EndedTurnsView();
  const isLive = ({ session }: Turn): boolean => sessions.get(session) !== undefined;
  const nameOf = (session: string): string =>
    sessions.get(session)?.name ?? kept.of(session)[0]?.agentName ?? '';

  /** The view is redrawn at each change of a status, and these stay the same until a turn or a session changes. */
  const rows = new Map<string, TurnRow[]>();
  let changers: ReturnType<typeof sessionsByFile> | undefined;
  const sharers: Sharers = (file, session) => {
    changers ??= sessionsByFile(kept.all().filter(isLive));
    return [...(changers.get(file) ?? [])].filter((other) => other !== session).map(nameOf);
  };
  view.addRows(({ id }) => {
    const built = rows.get(id) ?? sessionRows(id, kept.of(id), sharers);
    rows.set(id, built);
    // The view changes the rows that it is given.
    return built.map(copyOf);
  });
  function redraw(): void {
    rows.clear();
    changers = undefined;
    view.redraw();
    endedView.show(
      kept.all().filter((turn) => turn.workspace === workspace && turn.files.length > 0 && !isLive(turn)),
    );
  }
  let names = '';
  function followNames(): void {
    const before = names;
    names = JSON.stringify(sessions.all().map(({ id, name }) => [id, name]));
    if (names !== before) redraw();
  }

  turns
    .tidy()
    .then(() =>
      kept
        .all()
        .filter((turn) => turn.workspace === workspace)
        .forEach((turn) => undo.settle(turn)),
    )
    .catch((error: unknown) => log.error(`The kept turns cannot be read. ${messageOf(error)}`));

  return new Disposables(
    endedView,
    kept.onChange(redraw),
    sessions.onChange(followNames),
    ...['turns', 'secretFiles'].map((name) => onSettingChange(name, () => turns.applySettings())),
    watchUserEdits(new UserEdits(kept.store, turnSettings), log),
    registerVersions(kept.store.blobs),
    registerHunks(kept, undo),
    registerTurnCommands({ turns, undo, nameOf }),
  );
}

const copyOf = (row: TurnRow): TurnRow => ({ ...row, children: row.children?.map(copyOf) });
