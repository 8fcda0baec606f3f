/** Draws a tree as Spark does. A node's first line is its own; further lines hang under it, above its inputs. */
export function drawTree<T>(
  root: T,
  linesOf: (node: T) => readonly string[],
  inputsOf: (node: T) => readonly T[],
): string[] {
  const lines: string[] = [];
  const draw = (node: T, lead: string, margin: string): void => {
    const [headline, ...notes] = linesOf(node);
    const inputs = inputsOf(node);
    lines.push(lead + headline);
    for (const note of notes) lines.push(`${margin}${inputs.length > 0 ? '|' : ' '}  ${note}`);
    inputs.forEach((input, i) => {
      const [joint, rail] = i === inputs.length - 1 ? ['+- ', '   '] : [':- ', ':  '];
      draw(input, margin + joint, margin + rail);
    });
  };
  draw(root, '', '');
  return lines;
}
