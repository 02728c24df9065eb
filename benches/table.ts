// Prints figures as Markdown.

export const figure = (value: number): string => value.toFixed(value < 20 ? 1 : 0);

export const printRow = (cells: string[]): void => console.log(`| ${cells.join(" | ")} |`);

export function printHead(heads: string[]): void {
  printRow(heads);
  printRow(heads.map(() => "---"));
}

export function printTable(heads: string[], rows: string[][]): void {
  printHead(heads);
  rows.forEach(printRow);
  console.log();
}
