// Statistics, and Markdown tables.

export const mean = values => values.reduce((sum, value) => sum + value, 0) / values.length;
export const geometricMean = values => Math.exp(mean(values.map(Math.log)));
/** The smallest value that this share of the values does not exceed. */
export const quantile = (values, share) => [...values].sort((a, b) => a - b)[Math.ceil(values.length * share) - 1];
export const median = values => quantile(values, 0.5);

export const ms = value => `${value.toFixed(value < 100 ? 1 : 0)} ms`;
export const times = ratio => `${ratio.toFixed(2)}x`;
export const percent = value => `${value.toFixed(1)}%`;
export const bytes = count =>
  count < 1e6 ? `${Math.round(count / 1e3)} KB` : `${(count / 1e6).toFixed(count < 1e7 ? 2 : 0)} MB`;

/** Prints a table whose first row is its head. The first `labels` columns are set to the left, and figures to the right. */
export function printTable([head, ...rows], labels = 1) {
  const line = cells => `| ${head.map((_, column) => cells[column] ?? '').join(' | ')} |`;
  const rule = `|${head.map((_, column) => (column < labels ? '---' : '--:')).join('|')}|`;
  console.log([line(head), rule, ...rows.map(line), ''].join('\n'));
}

/** Tells what is being measured, apart from the tables. */
export const progress = text => console.error(`==> ${text}`);

/** The contenders in the order of their turns: there and back again, so that a drift in load falls on all alike. */
export function turns(contenders, rounds) {
  return Array.from({ length: rounds }, (_, round) => (round % 2 ? [...contenders].reverse() : contenders));
}
