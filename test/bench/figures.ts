import { markdownTable } from '../support/table';

export interface Figure {
  work: string;
  measured: string;
  baseline: string;
  result: string;
  target: string;
  /** Absent for a figure that is given for information. */
  holds?: boolean;
}

export function median(samples: readonly number[]) {
  return samples.toSorted((first, second) => first - second)[Math.floor(samples.length / 2)];
}

export const amount = (value: number, unit: string) => `${value.toFixed(1)} ${unit}`;

/** Compares medians. With no `limit`, the ratio is for information. */
export function ratio(
  work: string,
  samples: number[],
  baseline: number[],
  limit?: number,
  unit = 'ms',
): Figure {
  const [measured, base] = [median(samples), median(baseline)];
  return {
    work,
    measured: amount(measured, unit),
    baseline: amount(base, unit),
    result: `${(measured / base).toFixed(2)}x`,
    target: limit === undefined ? '' : `at most ${limit}x`,
    holds: limit === undefined ? undefined : measured / base <= limit,
  };
}

/** Compares two times by their difference. */
export function excess(work: string, measured: number, baseline: number, limit: number): Figure {
  return {
    work,
    measured: amount(measured, 'ms'),
    baseline: amount(baseline, 'ms'),
    result: `${amount(measured - baseline, 'ms')} more`,
    target: `at most ${limit} ms more`,
    holds: measured - baseline <= limit,
  };
}

export function tableOf(figures: readonly Figure[]) {
  return markdownTable([
    ['Work', 'Measured', 'Baseline', 'Result', 'Target', 'Holds'],
    ...figures.map(({ work, measured, baseline, result, target, holds }) => [
      ...[work, measured, baseline, result, target],
      holds === undefined ? '' : holds ? 'yes' : 'NO',
    ]),
  ]);
}
