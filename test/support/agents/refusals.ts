/** How each agent's own provider turns a request down. */
import type { Reply } from './mock-model';

/** More than any agent asks for before it gives up. */
export const always = (reply: Reply) => Array<Reply>(50).fill(reply);

const resetsAt = () => Math.floor(Date.now() / 1000) + 7200;

/** A limit that the agent waits out. */
export function passingLimit(agentId: string, seconds: number): Reply {
  // While opencode retries, it gives only the API's words.
  const error = agentId.startsWith('opencode') ? { message: 'Rate limit reached for mock.' } : undefined;
  if (agentId !== 'codex') return { httpError: 429, error, headers: { 'retry-after': String(seconds) } };
  // Codex gives up at the status 429, and retries only a limit that comes inside the stream.
  const message = `Rate limit reached for mock. Please try again in ${seconds}s.`;
  const event = { type: 'response.failed', response: { error: { code: 'rate_limit_exceeded', message } } };
  return { events: `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n` };
}

/** A plan's allowance is used up. Claude Code reads this only when it is signed in to a plan. */
export function usageLimit(agentId: string): Reply {
  const violations = [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel-FreeTier' }];
  const details = [{ '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations }];
  const headers = {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': String(resetsAt()),
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  };
  return {
    claude: { httpError: 429, error: { type: 'rate_limit_error' }, headers },
    codex: { httpError: 429, error: { type: 'usage_limit_reached', code: null, resets_at: resetsAt() } },
    gemini: { httpError: 429, error: { status: 'RESOURCE_EXHAUSTED', details } },
    copilot: { httpError: 402, error: { code: 'quota_exceeded', message: 'You have no quota.' } },
  }[agentId]!;
}
