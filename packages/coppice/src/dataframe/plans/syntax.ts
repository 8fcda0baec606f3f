import { atOnce, CoppiceError, forEachInSteps, type Span, type Steps } from '@coppice/core';
import type {
  CallSyntax,
  Expression,
  Identifier,
  LiteralSyntax,
  Located,
  NameSyntax,
  ParameterSyntax,
  Query,
  Sample,
  Selection,
  StarSyntax,
  TableName,
} from '@coppice/sql';
import { checkString } from '../../api/arguments.ts';
import { type Sql, unpackSql } from '../../api/sql-tag.ts';
import { bindParameters, parameterOf, type QueryParameters } from '../../session/parameters.ts';

/** The place of syntax that was built, and so has no text to point into. */
export const BUILT: Span = { start: 0, end: 0, source: {} };

export const STAR: StarSyntax = { kind: 'star', qualifier: [], except: [], span: BUILT };

export function identifier(text: string): Identifier {
  checkString('A name', text);
  return { text, span: BUILT };
}

const NAME_PART = /`((?:[^`]|``)*)`|([^.`]+)/g;

/** Dots separate parts, and backquotes keep one together. Every other character is part of the name. */
export function nameParts(name: string): Identifier[] {
  checkString('A name', name);
  const matches = [...name.matchAll(NAME_PART)];
  if (name !== '' && matches.map(([written]) => written).join('.') === name)
    return matches.map(([, quoted, plain]) => identifier(plain ?? quoted.replaceAll('``', '`')));
  throw new CoppiceError({
    code: 'INVALID_ATTRIBUTE_NAME_SYNTAX',
    message: `"${name}" is not a well-formed name.`,
    hint: 'Put a name that has a dot or a backquote between backquotes, and double its own.',
  });
}

export function nameSyntax(name: string, label?: number): NameSyntax {
  return { kind: 'name', parts: nameParts(name), label, span: BUILT };
}

export function columnSyntax(name: string, label?: number): NameSyntax | StarSyntax {
  const syntax = nameSyntax(name, label);
  return name === '*' || name.endsWith('.*') ? { ...STAR, qualifier: syntax.parts.slice(0, -1), label } : syntax;
}

export function tableSyntax(parts: readonly Identifier[], attachment?: string): TableName {
  return { kind: 'table', parts, attachment, span: BUILT };
}

/** Typed as a parameter is. A number must not be a plain literal, which ORDER BY would take for a position. */
export function valueSyntax(value: unknown): LiteralSyntax | ParameterSyntax {
  if (typeof value === 'string') return { kind: 'string', value, span: BUILT };
  if (typeof value === 'boolean') return { kind: 'boolean', value, span: BUILT };
  return { kind: 'parameter', key: 0, given: parameterOf(value, 'A value'), span: BUILT };
}

export function callSyntax(name: string, args: readonly Expression[]): CallSyntax {
  return { kind: 'call', name: identifier(name), args, span: BUILT };
}

export function selection(items: readonly Expression[], distinct = false): Selection {
  return { kind: 'selection', list: { hints: [], distinct, items }, arrangements: [] };
}

export type SyntaxNode = Expression | Query | TableName | Sample | (Selection & Located);

interface Walk {
  /** Only what is below the nodes that it accepts is given. */
  readonly enters?: (node: SyntaxNode) => boolean;
  /** Those that it accepts are left out, with all below them. */
  readonly skips?: (node: SyntaxNode) => boolean;
}

/** Every node of a tree, each once. */
export function* nodesOf(tree: object, { enters = () => true, skips }: Walk = {}): Steps<SyntaxNode[]> {
  const nodes = new Set<SyntaxNode>();
  const add = (part: unknown): void => {
    // Objects of other kinds pass too, and no caller picks them.
    const node = part as SyntaxNode;
    if (typeof part === 'object' && part !== null && !skips?.(node)) nodes.add(node);
  };
  add(tree);
  for (const node of nodes) {
    if (Array.isArray(node)) yield* forEachInSteps(node, add);
    else if (enters(node))
      for (const [key, part] of Object.entries(node)) if (key !== 'span' && key !== 'given') add(part);
    yield;
  }
  return [...nodes];
}

/** `isin` may have too many to walk without a pause. */
export function isValue({ kind }: SyntaxNode): boolean {
  return kind === 'parameter' || kind === 'string';
}

/**
 * A copy of a tree, in which each target has been replaced once for every place where it stands.
 * Columns share their trees, so nothing is changed, and only the way down to a target is copied.
 */
export function withReplaced<Tree extends object, Target extends object>(
  tree: Tree,
  targets: readonly Target[],
  replace: (target: Target) => Target,
): Tree {
  if (targets.length === 0) return tree;
  const nodes = atOnce(nodesOf(tree, { skips: isValue }));
  const parents = new Map<unknown, object[]>(nodes.map((node) => [node, []]));
  for (const node of nodes) for (const part of Object.values(node)) parents.get(part)?.push(node);
  const onTheWay = new Set<unknown>(targets);
  for (const node of onTheWay) for (const parent of parents.get(node) ?? []) onTheWay.add(parent);

  const replacers = new Map<unknown, () => Target>(targets.map((target) => [target, () => replace(target)]));
  const copies: object[] = [];
  const copyOf = <Node extends object>(node: Node): Node => {
    const copy = Object.assign(Array.isArray(node) ? [] : {}, node, replacers.get(node)?.());
    copies.push(copy);
    return copy;
  };
  const root = copyOf(tree);
  for (const copy of copies) {
    for (const [key, part] of Object.entries(copy)) if (onTheWay.has(part)) Reflect.set(copy, key, copyOf(part));
  }
  return root;
}

/** Parses SQL that will be part of a larger tree: it keeps its own text for errors, and its own parameters. */
export function parseFragment<Tree extends object>(
  parse: (text: string) => Tree,
  sql: string | Sql,
  given?: QueryParameters,
): Tree {
  const { text, params } = unpackSql('The SQL', sql, given);
  const tree = parse(text);
  const source = { sql: text };
  const parameters = bindParameters(params);
  for (const node of atOnce(nodesOf(tree))) {
    if (node.span) Object.assign(node, { span: { ...node.span, source } });
    if (node.kind === 'parameter') Object.assign(node, { given: parameters(node.key) });
  }
  return tree;
}
