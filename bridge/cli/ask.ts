import { parseArgs } from 'node:util';
import { MAX_SELECTION_BYTES } from '../common/base/constants';
import { oneLine } from '../common/base/text';
import { ancestorsOf, glanceAt } from '../common/platform/processes';
import { openProcessTable } from '../common/platform/system';
import { askFromShell, locateAsk, MAX_ASKED_FILES } from '../common/protocol/agent-messages';
import { listEndpoints, type Endpoint } from '../common/protocol/endpoints';
import type { ParamsOf, ResultOf } from '../common/protocol/messages';
import { systemLocations } from '../common/protocol/socket-folders';
import {
  describeSession,
  queryWindow,
  queryWindows,
  sessionsNamed,
  whyNotOne,
} from '../common/protocol/window-queries';
import { readAskedFile, readPipedInput } from './ask-input';
import { CommandError, EXIT, UsageError, type Subcommand } from './subcommand';

export interface Offer {
  readonly endpoint: Endpoint;
  readonly result: ResultOf<typeof locateAsk>;
}

/** The window that an ask from a shell goes to, and the session if `to` names one. It never guesses. */
export function chooseTarget(
  offers: readonly Offer[],
  to: string | undefined,
): Offer & { sessionId?: string } {
  const since = ({ result }: Offer): number => result.callerSince ?? 0;
  // A lingering extension host sees an attach to tmux as early as the live one, but has no sessions.
  const count = ({ result }: Offer): number => result.sessions.length;
  const [own] = offers
    .filter((offer) => since(offer) > 0)
    .sort((first, second) => since(second) - since(first) || count(second) - count(first));
  if (to === undefined) return own ?? nearest(offers);

  const byId = new Map(
    offers.flatMap((offer) => offer.result.sessions.map((row) => [row.id, { ...row, offer }] as const)),
  );
  const all = [...byId.values()];
  const matches = sessionsNamed(all, to);
  const nearby = matches.filter(({ offer }) => offer === own);
  const [match, rival] = nearby.length > 0 ? nearby : matches;
  if (!match || rival) throw new CommandError(whyNotOne(all, to), EXIT.noSession);
  return { ...match.offer, sessionId: match.id };
}

function nearest(offers: readonly Offer[]): Offer {
  const best = Math.max(...offers.map(({ result }) => result.nearness));
  const tied = offers.filter(({ result }) => result.nearness === best);
  const [chosen, rival] = tied.filter(({ result }) => result.sessions.length > 0);
  if (chosen && !rival) return chosen;
  const sessions = offers.flatMap(({ result }) =>
    result.sessions.map((row) => `\n  ${describeSession(row)}`),
  );
  const cause = chosen
    ? 'This folder does not decide between windows.'
    : "This folder's window has no session.";
  throw new CommandError(
    sessions.length > 0
      ? `${cause} Name one with --to:${sessions.join('')}`
      : 'There is no session. Start an agent in a VS Code terminal.',
    EXIT.noSession,
  );
}

type ShellAsk = ParamsOf<typeof askFromShell>;
type Answer = ResultOf<typeof askFromShell>;

/** A window that is only busy may be the right one. */
const WINDOW_PATIENCE_MS = 5000;
/** The answer to an ask can wait for the user, who may have a session to pick or a secret to confirm. */
const USER_PATIENCE_MS = 60 * 60_000;
/** After this long, the user may have turned to something else. */
const ATTENTION_MS = 5000;
const OPTIONS = {
  file: { type: 'string', multiple: true },
  to: { type: 'string' },
  json: { type: 'boolean' },
} as const;

async function gather(words: readonly string[], fileArguments: readonly string[]): Promise<ShellAsk> {
  if (fileArguments.length > MAX_ASKED_FILES)
    throw new UsageError(`An ask takes at most ${MAX_ASKED_FILES} files.`);
  const [question, folder] = [words.join(' '), process.cwd()];
  const files = await Promise.all(fileArguments.map((argument) => readAskedFile(argument, folder)));
  const input = await readPipedInput();
  if (question.trim() === '' && input === undefined && files.length === 0) {
    throw new UsageError('There is nothing to ask. Give a question, a --file or piped input.');
  }
  const texts = [input, ...files.map(({ part }) => part?.text)];
  if (Buffer.byteLength(texts.join('')) > MAX_SELECTION_BYTES) {
    throw new UsageError('The input and the files together are past the limit of 1 MiB. Send less.');
  }
  return { question, folder, input, files, late: performance.now() > ATTENTION_MS };
}

async function send(ask: ShellAsk, to: string | undefined): Promise<Answer> {
  const ancestors = (await ancestorsOf(glanceAt(openProcessTable()), process.pid))
    .map(({ pid }) => pid)
    .filter(Boolean);
  const endpoints = listEndpoints(systemLocations());
  const whereabouts = { folder: ask.folder, ancestors };
  const { answers, faults } = await queryWindows(endpoints, locateAsk, whereabouts, WINDOW_PATIENCE_MS);
  const silent = faults.map(
    ({ endpoint, fault }) => `The window with PID ${endpoint.pid} does not answer. ${fault}`,
  );
  const sure = answers.some(
    ({ result }) => result.callerSince !== undefined || result.sessions.some(({ id }) => id === to),
  );
  if (silent.length > 0 && !sure) {
    throw new CommandError(
      `${silent.join(' ')} It may be the one meant: give --to a session's id.`,
      EXIT.noEditor,
    );
  }
  if (answers.length === 0) {
    throw new CommandError('No VS Code window with Socratic Shell is open on this machine.', EXIT.noEditor);
  }

  const { endpoint, result, sessionId } = chooseTarget(answers, to);
  if (sessionId === undefined && result.needsPick) console.error('Choose the session in the editor.');
  const answer = await queryWindow(endpoint, askFromShell, { ...ask, sessionId }, USER_PATIENCE_MS);
  if (answer.outcome === 'failed' && result.sessions.length === 0) {
    throw new CommandError(oneLine(answer.reason ?? ''), EXIT.noSession);
  }
  return answer;
}

export const ask: Subcommand = {
  help: `Usage: socratic-shell ask [question...] [--file <path>[:<from>[-<to>]]]... [--to <session>] [--json]

Types a question into an agent's input box, with whatever is piped in. You press Enter. The session is chosen
from the current folder, by the rules of Ask Socratic Shell. Input is UTF-8, or UTF-16 with a byte order mark,
and goes as plain text, without colours.

  --file  Add these lines of a file, or point at a whole file or folder
  --to    A session's id, its name or its agent, as \`socratic-shell sessions\` lists them
  --json  Print { outcome, reason?, session? }

Example: npm test 2>&1 | socratic-shell ask "why does this fail?"

Exit codes: 0 typed or queued; 1 not delivered; 2 wrong usage or input; 3 no editor; 4 no session, or several;
5 cancelled in the editor.`,

  async run(args) {
    const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
    const answer = await send(await gather(positionals, values.file ?? []), values.to);
    if (values.json) console.log(JSON.stringify(answer, undefined, 2));
    const { outcome, session } = answer;
    const reason = oneLine(answer.reason ?? '');
    if (outcome === 'failed') throw new CommandError(`Nothing was sent. ${reason}`, EXIT.failed);
    if (outcome === 'cancelled')
      throw new CommandError('The ask was cancelled in the editor.', EXIT.cancelled);
    const target = session ? describeSession(session) : 'a new session';
    const summary = outcome === 'held' ? `Queued for ${target}.` : `Typed into ${target}.`;
    if (!values.json) console.log(`${summary} ${reason}`.trim());
    return EXIT.ok;
  },
};
