import type { Session } from '../sessions/session';
import type { StatusBoard } from '../sessions/status-board';

const MAX_EXPECTED = 32;
const MARK_LENGTH = 200;

/** Agents change white space and Unicode form, and wrap a paste in words of their own. */
const squeeze = (text: string): string => text.normalize('NFC').replace(/[\s\p{Cf}]/gu, '');

/** Matches the prompts that hooks report to the messages that were typed. */
export class Confirmations {
  private readonly expected = new WeakMap<Session, { mark: string; confirm: () => void }[]>();

  constructor(board: Pick<StatusBoard, 'onPrompt'>) {
    board.onPrompt(({ session, prompt }) => {
      let rest = squeeze(prompt);
      const unconfirmed = (this.expected.get(session) ?? []).filter(({ mark, confirm }) => {
        if (!rest.includes(mark)) return true;
        rest = rest.replace(mark, '');
        confirm();
        return false;
      });
      this.expected.set(session, unconfirmed);
    });
  }

  /** Resolves when the session's prompt hook has seen the message, which may be never. */
  expect(session: Session, message: string): Promise<void> {
    return new Promise((confirm) => {
      const mark = squeeze(message.slice(0, 2 * MARK_LENGTH)).slice(0, MARK_LENGTH);
      // The newest goes first: of two alike, the older was more likely erased.
      this.expected.set(
        session,
        [{ mark, confirm }, ...(this.expected.get(session) ?? [])].slice(0, MAX_EXPECTED),
      );
    });
  }
}
