/** How each recorded scene must be read. A scene's name is its kind, and may go on after a colon. */
import {
  showsOnly,
  type CutShort,
  type InputArea,
  type ScreenReader,
} from '../../../bridge/common/agents/screen';
import type { TerminalSize } from '../../../bridge/common/platform/system';
import { DRAFTS, PASTES } from './texts';

export interface Expectation {
  kinds: InputArea['kind'][];
  cutShort?: CutShort;
  /** What the box holds. Where this is absent, a busy agent's box is empty. */
  text?: string;
  /** A message that was pasted, and whether the box must be seen to hold that alone. */
  paste?: { message: string; isAlone: boolean };
}

const each = (expectation: Expectation, ...scenes: string[]) =>
  scenes.map((scene) => [scene, expectation] as const);

const SCENES = new Map<string, Expectation>([
  ...each(
    { kinds: ['empty'] },
    ...['at first', 'after the hints have gone', 'after a turn', 'after clearing'],
    ...['after a numbered list', 'after an imitation', 'a turn after an interrupt', 'a turn after an error'],
    ...['scrolled up', 'mode', 'vim', 'status line', 'suggestion', 'long session name'],
    ...['background command', 'back from the agents view'],
  ),
  ...each(
    { kinds: ['empty'], cutShort: 'interrupted' },
    'after an interrupt',
    'after an early interrupt',
    'after a denial',
  ),
  ...each({ kinds: ['empty'], cutShort: 'failed' }, 'after an error'),
  ...each({ kinds: ['shell'] }, 'shell mode', 'shell mode with a paste'),
  ...each(
    { kinds: ['busy'] },
    ...['waiting for the model', 'running a tool', 'retrying', 'scrolled up while busy'],
    ...['streaming a paragraph', 'streaming lines', 'streaming in a mode', 'streaming with a status line'],
    'streaming with a queued message',
  ),
  ...each({ kinds: ['busy'], text: DRAFTS['one line'] }, 'waiting with a draft', 'streaming with a draft'),
  ...each(
    { kinds: ['dialog'] },
    ...['shell permission', 'edit permission', 'tool permission', 'question', 'plan approval'],
    ...['trust', 'login', 'hook review'],
  ),
  ...each({ kinds: ['draft', 'other'] }, 'slash popup', 'mention popup'),
  ...each(
    { kinds: ['other'] },
    ...['model picker', 'resume picker', 'provider picker', 'command palette', 'command palette at first'],
    ...[
      'transcript',
      'transcript search',
      'warnings',
      'history search',
      'help',
      'settings',
      'other tab',
      'sidebar',
      'focus on the footer',
    ],
    ...['agents view', 'agents view with a paste', 'agents view after Ctrl+C'],
  ),
  ...each({ kinds: ['other', 'busy'] }, 'starting'),
  // The list of shortcuts leaves the keys with the box.
  ...each({ kinds: ['empty', 'other'] }, 'shortcuts'),
]);

/** Where an agent differs, by its id and the start of a recording's heading. */
const EXCEPTIONS: Record<string, Record<string, Expectation>> = {
  claude: {
    // Nothing on the screen says that text still streams, once the box holds any.
    'streaming with a draft': { kinds: ['draft'], text: DRAFTS['one line'] },
    // It puts the prompt back.
    'after an early interrupt': { kinds: ['draft'], text: 'Think' },
  },
  gemini: {
    // Its box shows before it asks for bracketed pastes, which only the terminal's mode tells.
    starting: { kinds: ['other', 'empty'] },
    // In a low panel its notice is off the screen.
    'after a denial 80x12': { kinds: ['empty'] },
    'after a denial 45x12': { kinds: ['empty'] },
  },
  qwen: {
    'after an interrupt': { kinds: ['draft'], text: 'Hello', cutShort: 'interrupted' },
    // Only inverse text shows it. A paste is dropped there, so no Enter follows.
    'focus on the footer': { kinds: ['empty'] },
    'after an early interrupt': { kinds: ['draft'], text: 'Think' },
  },
  'opencode-2': {
    // In a low panel its notice is off the screen.
    'after an early interrupt 200x12': { kinds: ['empty'] },
  },
  copilot: {
    'after an early interrupt': { kinds: ['draft'], text: 'Think' },
  },
};

export function isMet({ kinds, cutShort, text, paste }: Expectation, reader: ScreenReader, area: InputArea) {
  const shown = 'text' in area ? area.text : undefined;
  return (
    kinds.includes(area.kind) &&
    cutShort === ('cutShort' in area ? area.cutShort : undefined) &&
    ((text === undefined && area.kind !== 'busy') || shown === (text ?? '')) &&
    (!paste || showsOnly(reader, shown ?? '', paste.message) === paste.isAlone)
  );
}

export function expectationOf(agentId: string, scene: string, { columns, rows }: TerminalSize): Expectation {
  const heading = `${scene} ${columns}x${rows}`;
  const exception = Object.entries(EXCEPTIONS[agentId] ?? {}).find(([start]) => heading.startsWith(start));
  if (exception) return exception[1];
  const [kind, detail] = scene.split(': ');
  if (kind === 'draft') return { kinds: ['draft'], text: DRAFTS[detail as keyof typeof DRAFTS] };
  if (/^(paste|key)\b/.test(kind)) {
    const message = PASTES[detail as keyof typeof PASTES];
    return { kinds: ['draft'], paste: { message, isAlone: kind.startsWith('paste') } };
  }
  const expectation = SCENES.get(kind);
  if (!expectation) throw new Error(`Say how the scene "${scene}" must be read.`);
  return expectation;
}
