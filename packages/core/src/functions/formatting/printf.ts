import { valueToJavaString } from '../../casts/to-string.ts';
import { sqlTypeName } from '../../coercion/mismatch.ts';
import { absolute, type Decimal, digitCount, rescale } from '../../decimal/decimal.ts';
import type { EvalContext } from '../../expressions/expr.ts';
import { zeroPadded } from '../../time/index.ts';
import { type DataType, isIntegral, isNumeric } from '../../types/data-type.ts';
import { bitWidth } from '../../types/range.ts';
import type { Value } from '../../types/value.ts';
import { fail } from '../failure.ts';
import { checkTextLength } from '../limits.ts';
import { digitsOf, grouped, printedDecimal } from './digits.ts';

// Java's format strings: %[argument$][flags][width][.precision]conversion.

const SPECIFIER = /%(?:(\d+)\$)?([-#+ 0,(<]*)(\d+)?(?:\.(\d+))?(.?)/gs;
const DEFAULT_PRECISION = 6;
const MOST_PRECISION = 10_000;

interface Specifier {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  /** In small letters. */
  readonly conversion: string;
}

function badFormat(message: string): never {
  return fail(
    'INVALID_FORMAT.PRINTF',
    message,
    'Use %s for any value, %d for an integer, %f for a fraction and %% for a percent sign.',
  );
}

export function printf(
  format: string,
  values: readonly Value[],
  types: readonly DataType[],
  context: EvalContext,
): string {
  let unused = 0;
  let index = -1;
  return format.replace(
    SPECIFIER,
    (text, position?: string, flags = '', width = '0', precision?: string, letter = '') => {
      const conversion = letter.toLowerCase();
      const specifier = {
        flags,
        width: Number(width),
        precision: precision === undefined ? undefined : Number(precision),
        conversion,
      };
      checkTextLength('format_string', specifier.width);
      if (conversion === 'n') return '\n';
      if (conversion === '%') return justified('%', specifier);
      if (position === '0')
        fail('INVALID_PARAMETER_VALUE.ZERO_INDEX', `${text} names argument 0.`, 'Count arguments from 1.');
      if (!flags.includes('<')) index = position === undefined ? unused++ : Number(position) - 1;
      if (values[index] === undefined) badFormat(`There is no argument for ${text}.`);
      const body =
        convert(values[index], types[index], specifier, context) ??
        badFormat(`${text} cannot print a value of ${sqlTypeName(types[index])}.`);
      return justified(letter === conversion ? body : body.toUpperCase(), specifier);
    },
  );
}

function justified(text: string, { flags, width }: Specifier): string {
  return flags.includes('-') ? text.padEnd(width) : text.padStart(width);
}

function convert(value: Value, type: DataType, specifier: Specifier, context: EvalContext): string | undefined {
  const { conversion, precision } = specifier;
  if (conversion === 'b') return String(value !== null && value !== false).slice(0, precision);
  if (conversion === 's' || value === null) return valueToJavaString(value, type, context).slice(0, precision);
  if (typeof value !== 'number' && typeof value !== 'bigint') return undefined;
  if (isIntegral(type)) return convertInteger(BigInt(value), type, specifier);
  if (!isNumeric(type) || !/[efg]/.test(conversion) || (precision ?? 0) > MOST_PRECISION) return undefined;
  const isNegative = value < 0 || Object.is(value, -0);
  if (typeof value === 'number' && !Number.isFinite(value)) {
    return Number.isNaN(value) ? 'NaN' : signed('Infinity', isNegative, { ...specifier, width: 0 });
  }
  return signed(convertFraction(printedDecimal(value, type), specifier), isNegative, specifier);
}

function convertInteger(value: bigint, type: DataType, specifier: Specifier): string | undefined {
  const { conversion, flags, width } = specifier;
  if (conversion === 'c') return value >= 0 && value <= 0x10ffff ? String.fromCodePoint(Number(value)) : undefined;
  if (conversion === 'd') return signed(withCommas(String(absolute(value)), flags), value < 0n, specifier);
  if (conversion !== 'x' && conversion !== 'o') return undefined;
  const prefix = flags.includes('#') ? (conversion === 'x' ? '0x' : '0') : '';
  const digits = BigInt.asUintN(bitWidth(type), value).toString(conversion === 'x' ? 16 : 8);
  return prefix + digits.padStart(flags.includes('0') ? width - prefix.length : 0, '0');
}

function convertFraction(value: Decimal, { conversion, flags, precision = DEFAULT_PRECISION }: Specifier): string {
  const fixed = (number: Decimal, places: number): string => {
    const { whole, fraction } = digitsOf(number, places, 'halfUp');
    return withCommas(whole || '0', flags) + (places > 0 || flags.includes('#') ? `.${fraction}` : '');
  };
  if (conversion === 'f') return fixed(value, precision);
  const places = conversion === 'g' ? Math.max(0, precision - 1) : precision;
  // Rounding can carry into a new digit, so the exponent comes from the rounded number.
  const length = digitCount(value.unscaled);
  const carry = digitCount(rescale(value.unscaled, length - 1, places)) - places - 1;
  const exponent = value.unscaled === 0n ? 0 : length - 1 - value.scale + carry;
  if (conversion === 'g' && exponent >= -4 && exponent <= places) return fixed(value, places - exponent);
  const mantissa = fixed({ unscaled: value.unscaled, scale: value.scale + exponent }, places);
  return `${mantissa}e${exponent < 0 ? '-' : '+'}${zeroPadded(Math.abs(exponent), 2)}`;
}

function withCommas(digits: string, flags: string): string {
  return flags.includes(',') ? grouped(digits, 3) : digits;
}

function signed(digits: string, isNegative: boolean, { flags, width }: Specifier): string {
  const plus = flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';
  const [before, after] = !isNegative ? [plus, ''] : flags.includes('(') ? ['(', ')'] : ['-', ''];
  return before + digits.padStart(flags.includes('0') ? width - before.length - after.length : 0, '0') + after;
}
