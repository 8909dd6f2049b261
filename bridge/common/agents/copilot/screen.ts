import { boxBetweenRules, type ScreenReader } from '../screen';

export const screen: ScreenReader = {
  read: (view) => boxBetweenRules(view, '❯'),
  foldedPaste: /\[Pasted [^\]]*\]/,
};
