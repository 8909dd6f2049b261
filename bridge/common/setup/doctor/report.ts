import { oneLine } from '../../base/plain-text';

/** A note needs no action. A fault always comes with what to do about it. */
export type Finding =
  | { readonly level: 'ok' | 'note'; readonly text: string; readonly remedy?: string }
  | { readonly level: 'fault'; readonly text: string; readonly remedy: string };

export interface Section {
  readonly id: 'processes' | 'sockets' | 'sessions' | 'launcher' | 'agents';
  readonly title: string;
  readonly findings: readonly Finding[];
}

export interface Report {
  readonly version: 1;
  readonly faults: number;
  readonly sections: readonly Section[];
}

export const ok = (text: string): Finding => ({ level: 'ok', text });
export const note = (text: string, remedy?: string): Finding => ({ level: 'note', text, remedy });
export const fault = (text: string, remedy: string): Finding => ({ level: 'fault', text, remedy });

export const RELOAD = 'Run "Developer: Reload Window" in the editor.';

const MARKS = { ok: 'ok     ', note: 'note   ', fault: 'FAULT  ' };

/** Plain text. Names of terminals, files and processes cannot carry escape sequences through it. */
export function formatReport({ sections, faults }: Report): string {
  const lines = ({ level, text, remedy }: Finding): string[] => [
    `  ${MARKS[level]}${oneLine(text)}`,
    ...(remedy === undefined ? [] : [`         -> ${oneLine(remedy)}`]),
  ];
  const verdict = faults === 0 ? 'No faults.' : `${faults} ${faults === 1 ? 'fault' : 'faults'}.`;
  const blocks = sections.map(({ title, findings }) => [title, ...findings.flatMap(lines)].join('\n'));
  return [...blocks, verdict].join('\n\n');
}
