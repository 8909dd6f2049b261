import * as vscode from 'vscode';
import { inert } from '../../bridge/common/base/text';
import { URGENCY, type Row } from './row';

const WARNING = new vscode.ThemeColor('list.warningForeground');

/**
 * The one line below a collapsed session: the most urgent of its rows, with that row's click and buttons. A tree
 * shows no child of a collapsed row, so it is the session's sibling. Its id is steady, so it is redrawn in place.
 */
export function secondLine({ id, sessionId, children = [] }: Row): Row[] {
  const rankOf = ({ brief }: Row): number => (brief ? URGENCY.indexOf(brief.urgency) : URGENCY.length);
  const [first] = children.toSorted((one, other) => rankOf(one) - rankOf(other));
  if (!first?.brief) return [];
  const { urgency, label = '' } = first.brief;
  const summary = children.find(({ brief }) => brief?.urgency === 'summary')?.brief?.description;
  const description = first.brief.description ?? (urgency === 'review' ? summary : undefined);
  const needsUser = URGENCY.indexOf(urgency) < URGENCY.indexOf('queued');
  return [
    {
      ...first,
      ...{ id: `${id ?? ''}/second-line`, sessionId, label, description },
      ...{ children: undefined, collapsibleState: undefined },
      iconPath: new vscode.ThemeIcon(
        'indent',
        needsUser ? WARNING : new vscode.ThemeColor('descriptionForeground'),
      ),
      accessibilityInformation: { label: inert([label, description].filter(Boolean).join(', ')) },
    },
  ];
}
