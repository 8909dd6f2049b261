import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { projectRoot } from '../../../scripts/project';
import { nodesOf, readPage, textOf } from './markdown';

const pagesIn = (folder: string) =>
  readdirSync(path.join(projectRoot, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `${folder}/${name}`);

/** As GitHub and the editor's preview make them. */
const anchorsOf = (file: string) =>
  nodesOf(readPage(file), 'heading').map((heading) =>
    textOf(heading)
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );

function resolves(page: string, url: string) {
  const [file, anchor] = url.split('#').map(decodeURIComponent);
  const target = file ? path.join(projectRoot, path.dirname(page), file) : path.join(projectRoot, page);
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

describe('links in the manual', () => {
  for (const page of ['README.md', 'CHANGELOG.md', ...pagesIn('docs'), ...pagesIn('media/walkthrough')]) {
    it(`${page} leads only to files and headings that exist`, () => {
      const tree = readPage(page);
      const broken = [...nodesOf(tree, 'link'), ...nodesOf(tree, 'image'), ...nodesOf(tree, 'definition')]
        .map(({ url }) => url)
        .filter((url) => !URL.canParse(url) && !resolves(page, url));
      assert.deepEqual(broken, []);
    });
  }
});
