import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { writeAtomically } from '../../bridge/common/base/files';
import { extensionPage } from '../../scripts/extension-page';
import { makeTemporaryFolder } from '../../scripts/temporary-folder';

const FILES = {
  'README.md':
    '# Top\n\n![One](media/1.png)\n\n[Undo](docs/guide.md#undo), [licence](LICENSE), [web](https://example.com/)\n',
  'docs/guide.md':
    '# Guide\n\n![Two](../media/2.png)\n\n## Undo\n\n[Keys](reference.md), [top](../README.md#top)\n',
  'docs/reference.md': '# Reference\n\n## Undo\n\n[Here](#undo)\n',
};

describe('the page of the packaged extension', () => {
  let root;
  before(() => {
    root = makeTemporaryFolder('socratic-page-');
    for (const [name, text] of Object.entries(FILES)) writeAtomically(path.join(root, name), text);
  });
  after(() => rmSync(root, { recursive: true }));

  const addressesIn = (page) => [...page.matchAll(/\]\((.*?)\)/g)].map(([, address]) => address);

  it('holds each page of the manual that a link leads to, and turns the link into its anchor', () => {
    const page = extensionPage(root, 'README.md', { withManual: true, isHosted: false });
    const anchors = ['guide--undo', 'reference', 'readme--top', 'reference--undo'];
    assert.deepEqual(
      addressesIn(page).filter((address) => address !== 'https://example.com/'),
      anchors.map((id) => `#${id}`),
    );
    for (const id of anchors) assert.equal(page.split(`<a id="${id}">`).length, 2);
    assert.match(page, /, licence, \[web\]/);
    assert.equal(page.match(/For screenshots/g)?.length, 1);
  });

  it('keeps pictures and other files, by their path from the root, when the project is hosted', () => {
    const page = extensionPage(root, 'README.md', { withManual: true, isHosted: true });
    assert.deepEqual(
      addressesIn(page).filter((address) => !/^(#|https:)/.test(address)),
      ['media/1.png', 'LICENSE', 'media/2.png'],
    );
    assert.doesNotMatch(page, /For screenshots/);
  });

  it('has no link to a manual that it does not hold', () => {
    const page = extensionPage(root, 'README.md', { withManual: false, isHosted: false });
    assert.deepEqual(addressesIn(page), ['https://example.com/']);
  });
});
