import { textAt, valueAt } from '../../base/values';
import type { AgentSignals } from '../definition';
import { recordsIn } from '../transcript';
import { troubleFrom } from '../trouble';
import { resumption } from './resumption';

/** That of a turn of the main agent. Subagents and side requests, as for a title, have others. */
const PROMPT_ID = /^[\w-]+#{8}\d+$/;

/** For its first 100 seconds of retries, only its transcript tells of them. */
export const requestLog: AgentSignals['requestLog'] = {
  find: async (pids, place) => (await resumption.find?.(pids, place))?.transcript,
  read: (tail) =>
    recordsIn(tail).flatMap((record) => {
      const event = valueAt(record, ['systemPayload', 'uiEvent']);
      const [name, at] = [textAt(event, 'event.name'), Date.parse(textAt(record, 'timestamp') ?? '')];
      if (!PROMPT_ID.test(textAt(event, 'prompt_id') ?? '')) return [];
      if (name !== 'qwen-code.api_error') return name === 'qwen-code.api_response' ? { at } : [];
      return { at, trouble: troubleFrom(textAt(event, 'error_message'), true, textAt(event, 'error_type')) };
    }),
};
