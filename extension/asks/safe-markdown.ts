import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Nodes, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmTableFromMarkdown, gfmTableToMarkdown } from 'mdast-util-gfm-table';
import { toMarkdown } from 'mdast-util-to-markdown';
import { gfmTable } from 'micromark-extension-gfm-table';
import { unlessFailing } from '../../bridge/common/base/errors';

/** Gives the address to link to, or undefined for one that is to be no link. */
export type LinkRule = (address: string) => string | undefined;

/** A web page, or a file as agents name one: by a path from `folder`, perhaps with `:line` or `#Lline`. */
export function linkFrom(folder: string | undefined, address: string): string | undefined {
  if (/^(https?:\/\/|mailto:)/i.test(address)) return address;
  const [, name, line] = /^([^:#?]+)(?:(?::|#L)(\d+).*)?$/.exec(address) ?? [];
  const decoded = name === undefined ? undefined : unlessFailing(() => decodeURIComponent(name));
  // Two slashes would name a host, and opening that gives it the user's credentials on Windows.
  if (folder === undefined || decoded === undefined || /^[\\/]{2}/.test(decoded)) return undefined;
  return pathToFileURL(path.resolve(folder, decoded)).href + (line === undefined ? '' : `#L${line}`);
}

const text = (value: string): RootContent => ({ type: 'text', value });

function definitionsIn(node: Nodes): [string, string][] {
  if (node.type === 'definition') return [[node.identifier, node.url]];
  return 'children' in node ? node.children.flatMap(definitionsIn) : [];
}

/**
 * An agent's Markdown, written anew so that it loads nothing and runs nothing: an image becomes a link, HTML
 * becomes text, and only links that `rule` allows stay. Code is kept as it is.
 */
export function safeMarkdown(markdown: string, rule: LinkRule): string {
  const tree = fromMarkdown(markdown, {
    extensions: [gfmTable()],
    mdastExtensions: [gfmTableFromMarkdown()],
  });
  const definitions = new Map(definitionsIn(tree).reverse());

  function clean(node: RootContent, parent: Nodes): RootContent[] {
    if ('children' in node)
      Object.assign(node, { children: node.children.flatMap((child) => clean(child, node)) });
    switch (node.type) {
      case 'definition':
        return [];
      case 'html': {
        const isBlock = ['root', 'blockquote', 'listItem'].includes(parent.type);
        return [isBlock ? { type: 'code', lang: 'html', value: node.value } : text(node.value)];
      }
      case 'image':
      case 'imageReference':
      case 'link':
      case 'linkReference': {
        const url = rule('url' in node ? node.url : (definitions.get(node.identifier) ?? ''));
        const label =
          'children' in node ? node.children : [{ type: 'text' as const, value: `Image: ${node.alt ?? ''}` }];
        const isInLink = parent.type === 'link' || parent.type === 'linkReference';
        return url === undefined || isInLink ? label : [{ type: 'link', url, children: label }];
      }
      default:
        return [node];
    }
  }

  tree.children = tree.children.flatMap((child) => clean(child, tree));
  return toMarkdown(tree, {
    extensions: [gfmTableToMarkdown()],
    resourceLink: true,
    // The preview reads `$…$` as a formula, which could swallow the backtick that makes an image code.
    unsafe: [
      { character: '$', inConstruct: 'phrasing' },
      { character: '<', inConstruct: 'phrasing' },
    ],
  });
}
