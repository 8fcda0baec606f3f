// An entry of its own, so that only those who parse load the parser.
export * from './parse.ts';
