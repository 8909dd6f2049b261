import { readFileSync } from 'node:fs';
import path from 'node:path';
import Slugger from 'github-slugger';
import type { Heading, Root, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmTableFromMarkdown, gfmTableToMarkdown } from 'mdast-util-gfm-table';
import { toMarkdown } from 'mdast-util-to-markdown';
import { toString } from 'mdast-util-to-string';
import { gfmTable } from 'micromark-extension-gfm-table';

const MANUAL = /^docs\/[^/]+\.md$/;
const WHERE_PICTURES_ARE =
  'For screenshots, run “Welcome: Open Walkthrough…” and choose “Get Started with Socratic Shell”.';

export interface PageOptions {
  /** Whether the pages of the manual that it links to follow it. */
  readonly withManual: boolean;
  /** Whether the project has a repository on the web, to which vsce can make relative addresses point. */
  readonly isHosted: boolean;
}

const anchorOf = (file: string, slug?: string): string =>
  [path.posix.basename(file, '.md').toLowerCase(), ...(slug ? [slug] : [])].join('--');

const anchor = (id: string): RootContent => ({ type: 'html', value: `<a id="${id}"></a>` });

/**
 * A Markdown file of the project, for a tab of the extension's page. The editor follows only web addresses
 * and anchors there, and loads pictures only over HTTPS, never from the VSIX. So links to the manual become
 * anchors, and what cannot work is left out.
 */
export function extensionPage(root: string, first: string, { withManual, isHosted }: PageOptions): string {
  const files = new Set([first]);
  let hasMissedPicture = false;

  function convert(file: string): RootContent[] {
    const slugger = new Slugger();

    function follow(url: string): string | undefined {
      if (URL.canParse(url)) return url;
      const [name, slug] = url.split('#');
      const target = name ? path.posix.join(path.posix.dirname(file), name) : file;
      if (withManual && MANUAL.test(target)) files.add(target);
      if (files.has(target)) return `#${anchorOf(target, slug)}`;
      return isHosted ? target + (slug ? `#${slug}` : '') : undefined;
    }

    function rewrite(node: RootContent): RootContent[] {
      const title = toString(node);
      if ('children' in node) Object.assign(node, { children: node.children.flatMap(rewrite) });
      if (node.type === 'heading') {
        const depth = Math.min(node.depth + (file === first ? 0 : 1), 6) as Heading['depth'];
        return [anchor(anchorOf(file, slugger.slug(title))), { ...node, depth }];
      }
      if (node.type !== 'link' && node.type !== 'image') return [node];
      const url = follow(node.url);
      if (url !== undefined) return [{ ...node, url }];
      if (node.type === 'link') return node.children;
      if (hasMissedPicture) return [];
      hasMissedPicture = true;
      return [{ type: 'text', value: WHERE_PICTURES_ARE }];
    }

    const tree = fromMarkdown(readFileSync(path.join(root, file), 'utf8'), {
      extensions: [gfmTable()],
      mdastExtensions: [gfmTableFromMarkdown()],
    });
    return [anchor(anchorOf(file)), ...tree.children.flatMap(rewrite)];
  }

  const page: Root = { type: 'root', children: [] };
  // The set grows as links are followed.
  for (const file of files) page.children.push(...convert(file));
  return toMarkdown(page, { extensions: [gfmTableToMarkdown({ tablePipeAlign: false })], bullet: '-' });
}
