import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import fc from 'fast-check';
import type { Turn } from '../../../bridge/common/turns/store';
import { isFullRun } from '../../support/full-run';
import { treeOf, type TurnBench } from '../../support/turn-bench';
import { useBench } from './bench';

const FILES = ['a.txt', 'b.txt'];
const SLOTS = 16;
const START = Object.fromEntries(
  FILES.map((name) => [name, Array.from({ length: SLOTS }, (_, slot) => `${name} ${slot}\n`).join('')]),
);

const who = fc.nat(1);
const place = { file: fc.constantFrom(...FILES), at: fc.nat(40), removes: fc.boolean() };
const action = fc.oneof(
  { weight: 4, arbitrary: fc.record({ kind: fc.constantFrom('edit', 'command'), who, ...place }) },
  { weight: 2, arbitrary: fc.record({ kind: fc.constantFrom('save', 'type'), ...place }) },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant('longCommand'), who }) },
  { weight: 3, arbitrary: fc.record({ kind: fc.constant('end'), who }) },
  { weight: 4, arbitrary: fc.record({ kind: fc.constantFrom('undo', 'undo', 'redo'), turn: fc.nat(20) }) },
);

/** What one turn, or the user, did to the lines. Every line is unique. */
interface Deeds {
  added: string[];
  removed: string[];
  isUndone?: boolean;
}

/** Plays the actions, and checks after each that just those lines are there that stand by the books. */
async function play(bench: TurnBench, actions, seen: Record<string, number>) {
  const agents = ['1-1', '2-2'].map((session) => ({
    hands: bench.agent(session),
    deeds: undefined as Deeds | undefined,
    endCommand: undefined as (() => Promise<void>) | undefined,
  }));
  const user: Deeds = { added: [], removed: [] };
  const books = [user];
  const ended: { turn: Turn; deeds: Deeds }[] = [];
  const typed = new Set<string>();
  const linesOf = (text: string) => text.split(/(?<=\n)/).filter(Boolean);
  let count = 0;

  function changed(text: string, { at, removes }, deeds: Deeds) {
    const lines = linesOf(text);
    const [index, line] = [at % (lines.length + 1), `new ${++count}\n`];
    deeds.added.push(line);
    deeds.removed.push(...lines.splice(index, removes ? 1 : 0, line));
    return lines.join('');
  }

  for (const step of actions) {
    const agent = agents[step.who];
    if (agent && !agent.deeds && step.kind !== 'end') {
      await agent.hands.begin();
      books.push((agent.deeds = { added: [], removed: [] }));
    }
    if (step.kind === 'edit' || step.kind === 'command') {
      const close = await (step.kind === 'edit'
        ? agent.hands.openEdit(step.file)
        : agent.hands.openCommand(`fix > ${step.file}`));
      bench.write(step.file, changed(bench.read(step.file), step, agent.deeds!));
      await close();
    } else if (step.kind === 'save') {
      bench.save(step.file, changed(bench.read(step.file), step, user));
    } else if (step.kind === 'type') {
      const file = bench.path(step.file);
      const deeds = { added: [], removed: [] };
      bench.unsaved.set(
        file,
        changed(bench.unsaved.get(file) ?? bench.read(step.file), { ...step, removes: false }, deeds),
      );
      typed.add(deeds.added[0]);
    } else if (step.kind === 'longCommand') {
      agent.endCommand ??= await agent.hands.openCommand('make test');
    } else if (step.kind === 'end' && agent.deeds) {
      await agent.endCommand?.();
      ended.push({ turn: await agent.hands.end(), deeds: agent.deeds });
      agent.deeds = agent.endCommand = undefined;
    } else if (step.turn !== undefined && ended.length > 0) {
      const { turn, deeds } = ended[step.turn % ended.length];
      if (turn.files.some(({ unsure }) => unsure)) continue;
      const before = [treeOf(bench.root), [...bench.unsaved]];
      const conflicts = await bench[step.kind](turn);
      if (conflicts.length > 0) assert.deepEqual([treeOf(bench.root), [...bench.unsaved]], before);
      if (turn.files.length > 0 && (deeds.isUndone ?? false) !== (step.kind === 'undo'))
        seen[conflicts.length > 0 ? 'conflict' : step.kind]++;
      if (conflicts.length === 0) deeds.isUndone = step.kind === 'undo';
    }

    const standing = books.filter(({ isUndone }) => !isUndone);
    const gone = new Set(standing.flatMap(({ removed }) => removed));
    const due = [...Object.values(START).flatMap(linesOf), ...standing.flatMap(({ added }) => added)];
    const onDisk = FILES.flatMap((name) => linesOf(bench.read(name)));
    assert.deepEqual(onDisk.sort(), due.filter((line) => !gone.has(line)).sort());
    for (const line of typed)
      assert.ok([...bench.unsaved.values()].join('').includes(line), `${line} was typed`);
  }
}

describe('two agents, the user, undo and redo, interleaved [slow]', () => {
  const benchWith = useBench();

  it('lose no line that was not undone, and keep none that was', async function () {
    this.timeout(isFullRun ? 600_000 : 120_000);
    const seen = { undo: 0, redo: 0, conflict: 0 };
    const property = fc.asyncProperty(fc.array(action, { minLength: 20, maxLength: 40 }), async (actions) => {
      const bench = benchWith(START);
      await play(bench, actions, seen).finally(() => {
        for (const folder of [bench.root, bench.dataFolder]) rmSync(folder, { recursive: true, force: true });
      });
    });
    await fc.assert(property, { seed: 12, numRuns: isFullRun ? 200 : 10, endOnFailure: true });
    assert.ok(
      Object.values(seen).every((times) => times > 0),
      JSON.stringify(seen),
    );
  });
});
