import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Nodes } from 'mdast';
import { projectRoot } from '../../../scripts/project';
import { nodesOf, readPage, textOf } from './markdown';

const { contributes } = JSON.parse(readFileSync(path.join(projectRoot, 'package.json'), 'utf8'));
const page = readPage('docs/reference.md');

const full = (name: string) => `socraticShell.${name}`;
const codeIn = (cell: Nodes) => nodesOf(cell, 'inlineCode').map(textOf);

/** The first block of that type after a heading. */
function blockUnder(heading: string, type: Nodes['type']) {
  const start = page.children.findIndex((node) => node.type === 'heading' && textOf(node) === heading);
  assert.notEqual(start, -1, `There is no heading "${heading}".`);
  return page.children.slice(start).find((node) => node.type === type)!;
}

const rowsUnder = (heading: string) =>
  nodesOf(blockUnder(heading, 'table'), 'tableRow')
    .slice(1)
    .map((row) => row.children);

function assertSameItems(documented: string[], contributed: string[]) {
  assert.deepEqual([...documented].sort(), [...new Set(contributed)].sort());
}

describe('docs/reference.md against package.json', () => {
  const hidden = contributes.menus.commandPalette
    .filter(({ when }) => when === 'false')
    .map(({ command }) => command);

  it('has exactly the commands of the palette, with their titles', () => {
    assertSameItems(
      rowsUnder('Commands').map(([title, id]) => `${full(textOf(id))} ${textOf(title)}`),
      contributes.commands
        .filter(({ command }) => !hidden.includes(command))
        .map(({ command, title }) => `${command} ${title}`),
    );
  });

  it('has exactly the commands of buttons and menus', () => {
    assertSameItems(
      rowsUnder('Buttons and menus').flatMap(([, ids]) => codeIn(ids).map(full)),
      hidden,
    );
  });

  it('has exactly the keys, each with its command', () => {
    assertSameItems(
      rowsUnder('Keys').flatMap(([keys, id]) =>
        codeIn(keys).map((key) => `${full(textOf(id))} ${key.toLowerCase()}`),
      ),
      contributes.keybindings.map(({ command, key }) => `${command} ${key}`),
    );
  });

  it('is right that macOS has Cmd for Ctrl', () => {
    for (const { key, mac = key } of contributes.keybindings)
      assert.equal(mac, key.replaceAll('ctrl', 'cmd'));
  });

  it('has exactly the settings, with their defaults and whether a workspace can set them', () => {
    const longDefaults = JSON.parse(textOf(blockUnder('Settings', 'code')));
    const documented = rowsUnder('Settings').map(([setting, value]) => {
      const name = full(codeIn(setting)[0]);
      const [json] = codeIn(value);
      const isUserOnly = textOf(setting).endsWith('†');
      return [name, { default: json ? JSON.parse(json) : longDefaults[name], isUserOnly }];
    });
    const contributed = [contributes.configuration]
      .flat()
      .flatMap(({ properties }) => Object.entries<{ default: unknown; scope?: string }>(properties))
      .map(([name, setting]) => [
        name,
        { default: setting.default, isUserOnly: setting.scope === 'application' },
      ]);
    assert.deepEqual(Object.fromEntries(documented), Object.fromEntries(contributed));
  });
});
