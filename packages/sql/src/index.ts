export { respellQuotedNames } from './lexer/quoting.ts';
export { KEYWORDS } from './lexer/tokens.ts';
export * from './parse.ts';
export type * from './syntax/command.ts';
export type * from './syntax/expression.ts';
export type * from './syntax/frame.ts';
export type * from './syntax/query.ts';
export type * from './syntax/statement.ts';
export { intervalType, intervalUnit } from './type-names.ts';
