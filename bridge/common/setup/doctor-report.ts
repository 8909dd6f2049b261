import { oneLine } from '../base/text';
import type { Finding, Report, Section } from './doctor';

/** Only the editor can open the terminal that the self-test needs. */
const SELF_TEST_OFFER =
  'To try a stand-in for an agent in a real terminal, run "Socratic Shell: Run the Self-Test" in the editor.';

/** A cause comes before what it can bring about, and what few users need comes last. */
const ORDER: readonly Section['id'][] = ['storage', 'launcher', 'sockets', 'agents', 'sessions', 'processes'];
const MARKS = { ok: 'ok       ', note: 'note     ', fault: 'PROBLEM  ' };

function verdictOn(problems: number): string {
  if (problems === 0) return 'All is well: Doctor found no problems.';
  return `Doctor found ${problems} ${problems === 1 ? 'problem' : 'problems'}.`;
}

function detailOf({ level, text, remedy }: Finding): string[] {
  const advice = level === 'fault' || remedy === undefined ? [] : [`           -> ${oneLine(remedy)}`];
  return [`  ${MARKS[level]}${oneLine(text)}`, ...advice];
}

/**
 * The verdict, the problems with what to do, and then the details, as plain text. Names of terminals, files and
 * processes cannot carry escape sequences through it.
 */
export function formatReport({ sections, faults }: Report): string {
  const ordered = sections.toSorted((one, other) => ORDER.indexOf(one.id) - ORDER.indexOf(other.id));
  const problems = ordered
    .flatMap(({ findings }) => findings.filter((finding) => finding.level === 'fault'))
    .map(({ text, remedy }, index) => `${index + 1}. ${oneLine(text)}\n   What to do: ${oneLine(remedy)}`);
  const details = ordered.map(({ title, findings }) => [title, ...findings.flatMap(detailOf)].join('\n'));
  return [verdictOn(faults), ...problems, 'Details\n-------', ...details, SELF_TEST_OFFER].join('\n\n');
}
