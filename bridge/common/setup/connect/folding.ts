/**
 * Each edit parses its text anew, and an agent's settings can have many megabytes. So one pass puts a short stand-in
 * for each long stretch that the edits have no business with. They work on what is left, and the stretches go back.
 */

export interface Stretch {
  readonly start: number;
  end: number;
  /** Text that can take its place in the file's syntax, made from a label that needs no escapes. */
  standIn: (label: string) => string;
}

export interface Folded {
  readonly text: string;
  /** Puts the stretches back into `text`, or into an edit of it. */
  readonly unfold: (edited: string) => string;
}

const MIN_FOLDED_LENGTH = 1000;

export const unfolded = (text: string): Folded => ({ text, unfold: (edited) => edited });

/** The stretches are those of `body`, and do not overlap. `lead` goes before it. */
export function fold(lead: string, body: string, findStretches: () => Stretch[]): Folded {
  if (body.length < MIN_FOLDED_LENGTH) return unfolded(lead + body);
  const stretches = findStretches()
    .filter(({ start, end }) => end - start >= MIN_FOLDED_LENGTH)
    .sort((one, other) => one.start - other.start);
  const kept = [...stretches, { start: body.length }].map(({ start }, index) =>
    body.slice(stretches[index - 1]?.end ?? 0, start),
  );
  let words = 'Unchanged, and too long to show';
  while (kept.some((piece) => piece.includes(words))) words += '.';
  const folds = stretches.map(({ start, end, standIn }, index) => ({
    standIn: standIn(`${words} (part ${index + 1})`),
    source: body.slice(start, end),
  }));
  return {
    text: lead + kept.map((piece, index) => piece + (folds[index]?.standIn ?? '')).join(''),
    unfold(edited) {
      let [whole, from] = ['', 0];
      for (const { standIn, source } of folds) {
        const at = edited.indexOf(standIn, from);
        if (at < 0)
          throw new Error("An edit would have lost a part of the agent's settings, so none was made.");
        whole += edited.slice(from, at) + source;
        from = at + standIn.length;
      }
      return whole + edited.slice(from);
    },
  };
}
