import { isVague, questionAbout } from '../../bridge/common/agents/readers';
import { isBusy } from '../../bridge/common/base/constants';
import type { Evidence } from './evidence';

/** What a waiting agent asks. A hook has the whole command or path, of which a screen may show only a part. */
export function questionOf({ request }: Evidence, onScreen: string | undefined): string | undefined {
  const { state, prompt, summary } = request ?? {};
  if (summary === undefined || prompt !== undefined || !isBusy(state)) return onScreen;
  const isTelling = state === 'waiting' && !isVague(summary);
  return (isTelling ? undefined : onScreen) ?? questionAbout(summary);
}
