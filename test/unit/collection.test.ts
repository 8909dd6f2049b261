import assert from 'node:assert/strict';
import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { StoredFormat } from '../../bridge/common/store/formats';
import { askSchema, createAsk } from '../../extension/asks/ask';
import { secretFilesBy, withoutSecrets } from '../../extension/asks/secret-asks';
import { anchorOfText } from '../../extension/features/answers/anchor';
import { Collection, lacksText, subjectOfCollected } from '../../extension/features/sources/collection';
import { TOKENS } from '../support/made-up-secrets';
import { useTemporaryFolder } from '../support/temporary-folder';
import { waitFor } from '../support/wait';

describe('the collection', () => {
  const at = useTemporaryFolder();
  const isSecretFile = secretFilesBy(['.env']);
  const open = () => new Collection(at('collected'), () => isSecretFile);
  const subject = (name: string, text: string) => ({
    excerpts: [{ source: at(name), text, onDisk: true }],
    folder: at(),
  });
  const texts = ({ items }: Collection) => items.map(({ excerpt }) => excerpt.text);
  const stored = () =>
    readdirSync(at('collected'))
      .map((name) => readFileSync(at(`collected/${name}`), 'utf8'))
      .join();
  const askAbout = ({ items }: Collection) =>
    createAsk({ excerpts: items.flatMap((item) => subjectOfCollected(item).excerpts) }, 'Why?');
  const spot = { uri: 'file:///a.ts', anchor: anchorOfText('a', 0) };

  it('keeps its order through a reload, with each item once', () => {
    const collection = open();
    collection.add([subject('a', 'one'), subject('b', 'two'), subject('a', 'one')]);
    collection.add([subject('c', 'three'), subject('b', 'two')]);
    collection.remove([collection.items[0].id]);
    assert.deepEqual(texts(open()), ['two', 'three']);
  });

  const code =
    '{"id":"mjl0a1b2x9","excerpt":{"source":"/p/a.ts","text":"a","onDisk":true},"folder":"/p","fileTime":5.5}';
  const comment = `{"id":"mjl0a1b3x9","excerpt":{"source":"/p/.env","onDisk":true},"comment":{"text":"Why?","spot":${JSON.stringify(spot)},"number":4}}`;
  for (const [version, items] of [
    [1, `[${code}]`],
    [2, `[${code},${comment}]`],
  ] as const) {
    it(`opens a list of version ${version} whole, and does not bring back what is then removed`, () => {
      writeFileSync(at('collected.json'), `{"version":${version},"items":${items}}`);
      assert.deepEqual(open().items, JSON.parse(items));
      assert.deepEqual(open().items, JSON.parse(items));
      open().remove(['mjl0a1b2x9']);
      assert.deepEqual(open().items, JSON.parse(items).slice(1));
    });
  }

  it('shows an earlier list that the disk does not let it move, and moves what is left of it later', () => {
    writeFileSync(at('collected.json'), `{"version":2,"items":[${code},${comment}]}`);
    const write = StoredFormat.prototype.write;
    StoredFormat.prototype.write = () => assert.fail('The disk is full.');
    let collection: Collection;
    try {
      collection = open();
    } finally {
      StoredFormat.prototype.write = write;
    }
    assert.deepEqual(collection.items, JSON.parse(`[${code},${comment}]`));
    collection.remove(['mjl0a1b2x9']);
    collection.changeComment('mjl0a1b3x9', { number: 5 });
    for (const { items } of [collection, open()])
      assert.deepEqual(
        items.map((item) => item.comment?.number),
        [5],
      );
  });

  it('refuses what could not be sent, and keeps what it had', () => {
    const collection = open();
    collection.add([subject('a', 'x'.repeat(2 ** 20))]);
    assert.throws(() => collection.add([subject('b', 'y')]), /limit is 1 MiB/);
    const many = Array.from({ length: 200 }, (_, index) => subject(`file-${index}`, ''));
    assert.throws(() => collection.add(many), /200 items at most/);
    assert.equal(collection.items.length, 1);
  });

  it('does not send the agent to a file that has changed since', () => {
    writeFileSync(at('a'), 'one');
    const collection = open();
    collection.add([subject('a', 'one')]);
    const sent = () => askAbout(collection).excerpts.map(({ text, note, onDisk }) => [text, note, onDisk]);
    assert.deepEqual(sent(), [['one', undefined, true]]);
    utimesSync(at('a'), 1, 1);
    assert.deepEqual(sent(), [['one', 'the file has changed since', false]]);
  });

  describe('with secrets', () => {
    it('stores none, and reads exactly what was collected from its file after a reload', () => {
      writeFileSync(at('.env'), 'Ä=unchosen\r\nMOTTO=swordfish\r\n');
      writeFileSync(at('a'), `use(${TOKENS.npm})`);
      const collection = open();
      collection.add([subject('.env', 'swordfish'), subject('a', TOKENS.npm), subject('b', 'plain')]);
      collection.follow(askAbout(collection), 'held');
      assert.doesNotMatch(stored(), /swordfish|npm_/);
      assert.deepEqual(texts(open()), ['swordfish', TOKENS.npm, 'plain']);
    });

    it('marks an item whose text no file has, until it is collected again', () => {
      writeFileSync(at('.env'), 'swordfish');
      const collection = open();
      collection.add([subject('.env', 'swordfish'), subject('unsaved', TOKENS.npm)]);
      utimesSync(at('.env'), 1, 1);
      collection.add([subject('b', 'plain')]);
      assert.deepEqual(texts(collection), ['swordfish', TOKENS.npm, 'plain']);
      const reloaded = open();
      assert.deepEqual(reloaded.items.map(lacksText), [true, true, false]);
      reloaded.add([subject('.env', 'swordfish')]);
      assert.deepEqual(texts(reloaded), [undefined, 'plain', 'swordfish']);
    });
  });

  describe('in two windows', () => {
    it('keeps the additions, changes and removals of both', () => {
      const [here, there] = [open(), open()];
      here.add([subject('a', 'one'), subject('b', 'two')]);
      there.add([subject('c', 'three'), subject('a', 'one')]);
      there.add([subject('d', 'four')], { text: 'First', spot });
      here.remove([here.items[0].id]);
      const { id } = there.items[3];
      here.changeComment(id, { text: 'Second' });
      there.changeComment(id, { number: 1 });
      assert.deepEqual(texts(open()), ['two', 'three', 'four']);
      assert.deepEqual(open().items[2].comment, { text: 'Second', spot, number: 1 });
    });

    it('shows each what the other does', async () => {
      const [here, there] = [open(), open()];
      let shown: unknown[] = [];
      const watching = here.watch(() => (shown = texts(here)));
      try {
        there.add([subject('a', 'one')]);
        await waitFor('the addition', () => shown[0] === 'one');
        there.remove([there.items[0].id]);
        await waitFor('the removal', () => shown.length === 0);
      } finally {
        watching.dispose();
      }
    });
  });

  describe('whose items an ask carries', () => {
    for (const [outcome, left] of [
      ['submitted', ['later']],
      ['typed', ['later']],
      ['held', ['one', 'later']],
      ['failed', ['one', 'later']],
      ['cancelled', ['one', 'later']],
    ] as const) {
      it(`has ${left.join(' and ')} left when another window repeats the stored ask, and it is ${outcome}`, () => {
        const [here, there] = [open(), open()];
        here.add([subject('a', 'one')]);
        const recent = askSchema.parse(askAbout(here));
        here.add([subject('b', 'later')]);
        there.follow(createAsk(recent, 'Again?'), outcome);
        assert.deepEqual(texts(open()), left);
      });
    }

    it('marks them until the last queued ask that has them is cancelled', () => {
      const collection = open();
      collection.add([subject('a', 'one')]);
      const [first, second] = [askAbout(collection), askAbout(collection)];
      for (const ask of [first, second]) collection.follow(ask, 'held');
      collection.follow(first, 'cancelled');
      assert.equal(collection.items[0].queuedIn, second.id);
      collection.follow(second, 'cancelled');
      assert.equal(collection.items[0].queuedIn, undefined);
    });

    it('keeps a secret file that was left out, and a comment that was rewritten meanwhile', () => {
      const collection = open();
      collection.add([subject('.env', 'swordfish'), subject('a', 'one')]);
      const ask = withoutSecrets(askAbout(collection), isSecretFile);
      collection.add([subject('b', 'two')], { text: 'Sent', spot, number: 1 });
      collection.add([subject('c', 'three')], { text: 'Old', spot, number: 2 });
      collection.changeComment(collection.items[3].id, { text: 'New' });
      collection.follow(ask, 'submitted', [1, 2]);
      assert.deepEqual(texts(collection), ['swordfish', 'three']);
    });
  });
});
