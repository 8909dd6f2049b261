import type { locateAsk } from '../common/protocol/ask-messages';
import type { Endpoint } from '../common/protocol/endpoints';
import type { ResultOf } from '../common/protocol/messages';
import { describeSession, sessionsNamed, whyNotOne } from '../common/protocol/session-names';
import { CommandError, EXIT } from './subcommand';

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
