import { isTimeZone } from '../../../time/index.ts';
import { nameKey } from '../../../types/data-type.ts';

/** A long name without its `Standard Time` or the like, the region that it is read as, and its short names. */
type ZoneNames = readonly [stem: string, region: string, standard: string, summer?: string];

/**
 * A name is read as a region and not as an offset, so EST in July is New York's summer time.
 * Of the rows that share a short name the first counts. The order and the regions are Java 21's, odd as some are.
 */
const ZONE_NAMES: readonly ZoneNames[] = [
  ['Coordinated Universal', 'UTC', 'UTC'],
  ['Eastern', 'America/New_York', 'EST', 'EDT'],
  ['Central', 'America/Chicago', 'CST', 'CDT'],
  ['Mountain', 'America/Denver', 'MST', 'MDT'],
  ['Pacific', 'America/Los_Angeles', 'PST', 'PDT'],
  ['Atlantic', 'America/Halifax', 'AST', 'ADT'],
  ['Alaska', 'America/Juneau', 'AKST', 'AKDT'],
  ['Hawaii-Aleutian', 'Pacific/Honolulu', 'HST', 'HDT'],
  ['Newfoundland', 'America/St_Johns', 'NST', 'NDT'],
  ['Brasilia', 'America/Sao_Paulo', 'BRT', 'BRST'],
  ['Argentina', 'America/Argentina/Buenos_Aires', 'ART', 'ARST'],
  ['Chile', 'Antarctica/Palmer', 'CLT', 'CLST'],
  ['Colombia', 'America/Bogota', 'COT'],
  ['Peru', 'America/Lima', 'PET'],
  ['Venezuela', 'America/Caracas', 'VET'],
  ['Acre', 'America/Rio_Branco', 'ACT', 'ACST'],
  ['Greenwich Mean', 'Africa/Abidjan', 'GMT'],
  ['Western European', 'Atlantic/Canary', 'WET', 'WEST'],
  ['Central European', 'Europe/Paris', 'CET', 'CEST'],
  ['Eastern European', 'Europe/Bucharest', 'EET', 'EEST'],
  ['Moscow', 'Europe/Moscow', 'MSK', 'MSD'],
  ['Bougainville', 'Pacific/Bougainville', 'BST'],
  ['British', 'Africa/Abidjan', 'BST'],
  ['Irish', 'Africa/Abidjan', 'IST'],
  ['West Africa', 'Africa/Lagos', 'WAT'],
  ['Central Africa', 'Africa/Maputo', 'CAT'],
  ['East Africa', 'Africa/Nairobi', 'EAT'],
  ['South Africa', 'Africa/Johannesburg', 'SAST'],
  ['Arabian', 'Asia/Riyadh', 'AST'],
  ['Iran', 'Asia/Tehran', 'IRST', 'IRDT'],
  ['Pakistan', 'Asia/Karachi', 'PKT'],
  ['India', 'Asia/Kolkata', 'IST', 'IDT'],
  ['Israel', 'Asia/Jerusalem', 'IST', 'IDT'],
  ['Nepal', 'Asia/Kathmandu', 'NPT'],
  ['Bangladesh', 'Asia/Dhaka', 'BDT'],
  ['Indochina', 'Asia/Bangkok', 'ICT'],
  ['Western Indonesia', 'Asia/Jakarta', 'WIB'],
  ['Malaysia', 'Asia/Kuching', 'MYT'],
  ['Singapore', 'Asia/Singapore', 'SGT'],
  ['China', 'Asia/Shanghai', 'CST', 'CDT'],
  ['Hong Kong', 'Asia/Hong_Kong', 'HKT'],
  ['Philippine', 'Asia/Manila', 'PST'],
  ['Korean', 'Asia/Seoul', 'KST'],
  ['Japan', 'Asia/Tokyo', 'JST'],
  ['Australian Western', 'Australia/Perth', 'AWST'],
  ['Australian Central', 'Australia/Adelaide', 'ACST', 'ACDT'],
  ['Australian Eastern', 'Australia/Sydney', 'AEST', 'AEDT'],
  ['New Zealand', 'Pacific/Auckland', 'NZST', 'NZDT'],
  ['South Georgia', 'Atlantic/South_Georgia', 'GST'],
  ['Gulf', 'Asia/Dubai', 'GST'],
];

const LONG_NAME = /^(.+?)(?: Standard| (Summer|Daylight))? Time$/i;
/** `Intl` takes old ids such as `PNT`, which a pattern does not. */
const OLD_ID = /^(?!CET|EET|MET|WET|UCT)[A-Z]{2}T$/;

const BY_STEM: ReadonlyMap<string, ZoneNames> = new Map(ZONE_NAMES.map((names) => [nameKey(names[0]), names]));
const REGION_BY_SHORT_NAME: ReadonlyMap<string, string> = new Map(
  ZONE_NAMES.toReversed().flatMap(([, region, ...names]) => names.map((name = '') => [name, region] as const)),
);

function namesOf(longName: string): ZoneNames | undefined {
  return BY_STEM.get(nameKey(LONG_NAME.exec(longName)?.[1] ?? ''));
}

/** The zone that the text of a pattern's field stands for. Only `z` takes names, beside ids and offsets. */
export function parsedZone(text: string, letter: string, count: number): string | undefined {
  const capitals = text.toUpperCase();
  if (/^(Z|GMT|UTC?)?([+-]|$)/.test(capitals)) return isTimeZone(capitals) ? capitals : undefined;
  const region = letter !== 'z' ? undefined : count < 4 ? REGION_BY_SHORT_NAME.get(capitals) : namesOf(text)?.[1];
  return region ?? (!OLD_ID.test(capitals) && isTimeZone(text) ? text : undefined);
}

/** Prints what a zone is called at an instant. One that has no name here is called by its offset. */
export function zoneNamePrinter(zone: string, isShort: boolean): (instant: bigint, offsetText: string) => string {
  if (/^(Z|(UTC?|GMT)?[+-].*)$/.test(zone)) return () => zone;
  // To Intl, GMT is only another id for UTC.
  const timeZone = /^(Etc\/)?GMT$/.test(zone) ? 'Africa/Abidjan' : zone;
  const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'long' });
  // Intl has no names for times before 1970, so those borrow the name of their season in that year.
  const named = (millis: number): number => (millis < 0 ? new Date(millis).setUTCFullYear(1970) : millis);
  return (instant, offsetText) => {
    const parts = format.formatToParts(named(Number(instant / 1000n) % 8.64e15));
    const longName = parts.find(({ type }) => type === 'timeZoneName')?.value ?? offsetText;
    if (!isShort) return longName;
    const [, , standard = offsetText, summer = standard] = namesOf(longName) ?? [];
    return LONG_NAME.exec(longName)?.[2] ? summer : standard;
  };
}
