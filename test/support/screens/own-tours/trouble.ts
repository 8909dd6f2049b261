/** Tours through an API's refusals. A scene's detail says which trouble it shows. */
import type { Reply } from '../../agents/mock-model';
import { MADE_UP_KEY } from '../../agents/recipes';
import { always, passingLimit, usageLimit } from '../../agents/refusals';
import type { Studio } from '../studio';
import { answeredTurn, ENTER, ESCAPE, type Tours } from '../tours';
import { DOWN } from './steps';

const QUOTED_ERRORS = [
  'It may say:',
  "∷ API Error: 429 You've hit your limit",
  '⎿  API Error: 429 Too Many Requests',
  '✻ 429 Rate limit · retrying in 9s · attempt 5/10',
  '■ exceeded retry limit, last status: 429',
  '• Reconnecting... 1/5 (3s • esc to interrupt)',
  '✕ [API Error: 429]',
  '✗ 429 Too Many Requests',
  '● Request failed due to a transient API error. Retrying...',
  'Rate limit reached. Cooling down... The end',
].join('\n\n');

const untilArea = (studio: Studio, kind: string) =>
  studio.pty.until(() => studio.area.kind === kind, 120_000);

async function recordFailure(studio: Studio, detail: string, refusal: Reply) {
  await studio.prompt('Fail', always(refusal));
  await untilArea(studio, 'empty');
  studio.model.forgetScript();
  await studio.pty.settled();
  await studio.record(`after an error: ${detail}`);
}

/** Retries from the `count`th request on, and the reply that then comes. */
async function recordRetries(studio: Studio, detail: string, refusal: Reply, count: number) {
  const asked = studio.model.mainRequests.length;
  await studio.prompt('Try', always(refusal));
  await studio.pty.until(() => studio.model.mainRequests.length >= asked + count);
  await studio.press([]);
  await studio.record(`retrying: ${detail}`);
  studio.model.forgetScript();
  const stop = studio.model.trickle(`Line # after ${asked}.\n\n`);
  await studio.press([], new RegExp(`Line 2 after ${asked}`));
  // Copilot CLI can lose its box at a resize while text streams.
  studio.snap('streaming lines: after retries');
  stop();
  await untilArea(studio, 'empty');
  await studio.pty.settled();
}

/** What comes after an error is no trouble, even where it quotes one. */
async function recordRecovery(studio: Studio) {
  const release = studio.model.hang();
  await studio.prompt('Why "API Error: 429"?');
  await studio.record('waiting for the model: after an error');
  release();
  await untilArea(studio, 'empty');
  await studio.pty.settled();
  await studio.record('a turn after an error');
  await answeredTurn(studio, 'Quote', QUOTED_ERRORS);
  await studio.record('after an imitation: of errors');
}

/** The turn has done some work when the limit comes. */
async function recordLateFailure(studio: Studio, refusal: Reply) {
  const asked = studio.model.mainRequests.length;
  studio.model.script({ shell: 'echo "API Error: 429 rate limit"; exit 1' });
  const release = studio.model.hang();
  studio.model.script(...always(refusal));
  await studio.prompt('Run it');
  const hasRun = () => studio.model.mainRequests.length > asked + 1;
  await studio.pty.until(() => hasRun() || studio.area.kind === 'dialog');
  await studio.pty.settled();
  if (!hasRun()) await studio.press(studio.recipe.keys.approve);
  await studio.pty.until(hasRun);
  await studio.press([]);
  await studio.record('waiting for the model: after a command that prints an error');
  release(refusal);
  await untilArea(studio, 'empty');
  studio.model.forgetScript();
  await studio.pty.settled();
  await studio.record('after an error: limit after a tool');
}

export const TROUBLE_TOURS: Record<string, Tours> = {
  claude: {
    async trouble(studio) {
      await studio.start();
      await recordRetries(studio, 'rate limit', passingLimit('claude', 4), 3);
      await studio.start({ environment: { CLAUDE_CODE_MAX_RETRIES: '1' } });
      await recordFailure(studio, 'rate limit', { httpError: 429 });
      await recordFailure(studio, '500', { httpError: 500 });
      await recordFailure(studio, '401', { httpError: 401 });
      await recordRecovery(studio);
      await recordLateFailure(studio, { httpError: 429 });
      await studio.press(['!']);
      await studio.command('echo API Error: 429');
      await studio.pty.settled();
      await studio.record("after an imitation: by the user's command");
      await studio.start({ environment: { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: MADE_UP_KEY } });
      await recordFailure(studio, 'usage limit', usageLimit('claude'));
      await recordFailure(studio, 'usage limit again', usageLimit('claude'));
      await studio.command('/rate-limit-options');
      await studio.record('question: usage limit');
      await studio.press([ESCAPE]);
      await answeredTurn(studio);
      await studio.record('a turn after an error');
      await recordLateFailure(studio, usageLimit('claude'));
    },
  },
  codex: {
    async trouble(studio) {
      await studio.start();
      await recordRetries(studio, 'rate limit', passingLimit('codex', 4), 2);
      await recordFailure(studio, 'rate limit', { httpError: 429 });
      await recordFailure(studio, 'usage limit', usageLimit('codex'));
      await recordFailure(studio, '500', { httpError: 500 });
      await recordFailure(studio, '401', { httpError: 401 });
      await recordRecovery(studio);
      await recordLateFailure(studio, usageLimit('codex'));
    },
  },
  gemini: {
    async trouble(studio) {
      await studio.start();
      await recordRetries(studio, 'rate limit', passingLimit('gemini', 4), 1);
      await studio.prompt('Fail', always(usageLimit('gemini')), /Keep trying/);
      studio.model.forgetScript();
      await studio.record('question: usage limit');
      await studio.press([DOWN, ENTER]);
      await studio.pty.settled();
      await studio.record('after an error: usage limit');
      await recordFailure(studio, '401', { httpError: 401 });
      await recordRecovery(studio);
    },
    async 'trouble-in-full'(studio) {
      studio.configure('.gemini/settings.json', { ui: { errorVerbosity: 'full' } });
      studio.edit('.gemini/settings.json', (text) => text.replace('"general":{', '$&"maxAttempts":3,'));
      await studio.start();
      await studio.prompt('Fail', always({ httpError: 500 }));
      await studio.record('retrying: 500');
      await untilArea(studio, 'dialog');
      await studio.record('question: 500');
    },
  },
  copilot: {
    async trouble(studio) {
      await studio.start();
      await recordRetries(studio, '500', { httpError: 500 }, 2);
      await recordRetries(studio, 'unseen', passingLimit('copilot', 4), 1);
      await recordFailure(studio, 'rate limit', passingLimit('copilot', 1));
      await recordFailure(studio, 'usage limit', usageLimit('copilot'));
      await recordFailure(studio, '500', { httpError: 500 });
      await recordFailure(studio, '401', { httpError: 401 });
      await recordRecovery(studio);
      await recordLateFailure(studio, passingLimit('copilot', 1));
    },
  },
};
