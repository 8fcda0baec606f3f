import { CoppiceError } from '../errors/coppice-error.ts';
import { floorDiv } from './calendar.ts';

/** Seconds ahead of UTC, at a moment given in seconds since 1970. */
type OffsetRule = (seconds: number) => number;

const SECONDS_PER_DAY = 86_400;
const SECOND = 1_000_000n;
const MAX_OFFSET_SECONDS = 18 * 3600;
/** `Intl` cannot go further from 1970 than `Date` can. */
const FURTHEST_SECOND = 8.6e12;
const MOST_CACHED = 100_000;
/** More than there are regions, but offsets and letter case give names without end. */
const MOST_ZONES = 1024;

const zones = new Map<string, number | OffsetRule>();

export function isTimeZone(name: string): boolean {
  return findZone(name) !== undefined;
}

/** The zone's offset in microseconds, if it never changes. */
export function fixedOffsetMicros(name: string): number | undefined {
  const zone = zoneNamed(name);
  return typeof zone === 'number' ? zone * 1_000_000 : undefined;
}

export function isFixedOffset(name: string): boolean {
  return fixedOffsetMicros(name) !== undefined;
}

/** What the zone's clocks show at an instant. */
export function toLocalMicros(micros: bigint, timeZone: string): bigint {
  const zone = zoneNamed(timeZone);
  return micros + SECOND * BigInt(typeof zone === 'number' ? zone : zone(Number(floorDiv(micros, SECOND))));
}

/** As in Java, a repeated time takes the earlier instant, and a skipped one moves forward by the gap. */
export function toUtcMicros(localMicros: bigint, timeZone: string): bigint {
  const zone = zoneNamed(timeZone);
  if (typeof zone === 'number') return localMicros - SECOND * BigInt(zone);
  const local = Number(floorDiv(localMicros, SECOND));
  const [before, after] = [zone(local - SECONDS_PER_DAY), zone(local + SECONDS_PER_DAY)];
  const offset = zone(local - before) !== before && zone(local - after) === after ? after : before;
  return localMicros - SECOND * BigInt(offset);
}

/** Sets an instant's clock to `localMicros`. In an hour that the clocks repeat, it keeps its own offset if it can. */
export function withLocalMicros(micros: bigint, localMicros: bigint, timeZone: string): bigint {
  const sameOffset = micros + localMicros - toLocalMicros(micros, timeZone);
  return toLocalMicros(sameOffset, timeZone) === localMicros ? sameOffset : toUtcMicros(localMicros, timeZone);
}

function zoneNamed(name: string): number | OffsetRule {
  const zone = findZone(name);
  if (zone !== undefined) return zone;
  const hint = 'Use a name such as Europe/Rome, or an offset such as +02:00.';
  throw new CoppiceError({ code: 'INVALID_TIMEZONE', message: `"${name}" is not a time zone.`, hint });
}

function findZone(name: string): number | OffsetRule | undefined {
  const zone = zones.get(name) ?? parseOffset(name) ?? regionRule(name);
  if (zones.size > MOST_ZONES) zones.clear();
  if (zone !== undefined) zones.set(name, zone);
  return zone;
}

function parseOffset(text: string): number | undefined {
  if (/^(Z|UTC?|GMT|Etc\/(UTC|GMT))$/.test(text)) return 0;
  const match = /^(?:UTC?|GMT)?([+-])(\d\d?)(?::?(\d\d?)(?::?(\d\d))?)?$/.exec(text);
  if (!match) return undefined;
  const [hours, minutes, seconds] = match.slice(2).map((part) => Number(part ?? 0));
  const total = 3600 * hours + 60 * minutes + seconds;
  if (total > MAX_OFFSET_SECONDS || minutes > 59 || seconds > 59) return undefined;
  return match[1] === '-' ? 0 - total : total;
}

function regionRule(timeZone: string): OffsetRule | undefined {
  const format = offsetFormat(timeZone);
  if (!format) return undefined;
  const lookUp: OffsetRule = (seconds) => {
    const text = format.format(1000 * Math.max(-FURTHEST_SECOND, Math.min(FURTHEST_SECOND, seconds)));
    return parseOffset(text.slice(text.indexOf('GMT'))) ?? 0;
  };
  // Asking Intl is slow, so ask once a day, and about single moments only on the days when clocks change.
  const byDay = new Map<number, number | undefined>();
  return (seconds) => {
    const day = Math.floor(seconds / SECONDS_PER_DAY);
    if (!byDay.has(day)) {
      if (byDay.size >= MOST_CACHED) byDay.clear();
      const atStart = lookUp(day * SECONDS_PER_DAY);
      byDay.set(day, atStart === lookUp((day + 1) * SECONDS_PER_DAY) ? atStart : undefined);
    }
    return byDay.get(day) ?? lookUp(seconds);
  };
}

function offsetFormat(timeZone: string): Intl.DateTimeFormat | undefined {
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    return undefined;
  }
}
