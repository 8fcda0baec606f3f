import { lackedFeature } from './errors.ts';
import type { Protocol } from './log/actions.ts';

/** The features that readers must know, and we do. A VARIANT column is refused by its type. */
const READER_FEATURES: ReadonlySet<string> = new Set([
  'columnMapping',
  'deletionVectors',
  'timestampNtz',
  'typeWidening',
  'typeWidening-preview',
  'v2Checkpoint',
  'vacuumProtocolCheck',
  'variantType',
  'variantType-preview',
]);

/** The writer version that brought each feature, before features were listed by name. */
const WRITER_VERSIONS: ReadonlyMap<string, number> = new Map([
  ['appendOnly', 2],
  ['invariants', 2],
  ['checkConstraints', 3],
  ['changeDataFeed', 4],
  ['generatedColumns', 4],
  ['columnMapping', 5],
  ['identityColumns', 6],
]);

const OTHER_WRITER_FEATURES: ReadonlySet<string> = new Set([
  'allowColumnDefaults',
  'domainMetadata',
  'inCommitTimestamp',
]);

/** The versions from which features are listed by name. */
const [LISTING_READER, LISTING_WRITER] = [3, 7];

export const FIRST_PROTOCOL: Protocol = { minReaderVersion: 1, minWriterVersion: 2 };

export function checkReadable({ minReaderVersion, readerFeatures }: Protocol, location: string): void {
  if (minReaderVersion > LISTING_READER) throw lackedFeature(location, 'read', `reader version ${minReaderVersion}`);
  const lacked = (readerFeatures ?? []).filter((name) => !READER_FEATURES.has(name));
  if (lacked.length > 0) throw lackedFeature(location, 'read', `the reader feature ${lacked.join(' or ')}`);
}

export function checkWritable(protocol: Protocol, location: string): void {
  checkReadable(protocol, location);
  const { minWriterVersion: version } = protocol;
  if (version > LISTING_WRITER) throw lackedFeature(location, 'write to', `writer version ${version}`);
  const known = [READER_FEATURES, WRITER_VERSIONS, OTHER_WRITER_FEATURES];
  const lacked = featuresOf(protocol).filter((name) => !known.some((names) => names.has(name)));
  if (lacked.length > 0) throw lackedFeature(location, 'write to', `the writer feature ${lacked.join(' or ')}`);
}

export function featuresOf({ minWriterVersion, writerFeatures }: Protocol): readonly string[] {
  if (minWriterVersion >= LISTING_WRITER) return writerFeatures ?? [];
  return [...WRITER_VERSIONS].flatMap(([name, version]) => (version <= minWriterVersion ? name : []));
}

/** The least protocol that has these features too, so that as few programs as possible are shut out. */
export function withFeatures(protocol: Protocol, wanted: readonly string[]): Protocol {
  const present = featuresOf(protocol);
  const added = wanted.filter((name) => !present.includes(name));
  if (added.length === 0) return protocol;
  const versions = added.map((name) => WRITER_VERSIONS.get(name) ?? LISTING_WRITER);
  const minWriterVersion = Math.max(protocol.minWriterVersion, ...versions);
  const readerVersions = added.map((name) =>
    name === 'columnMapping' ? 2 : READER_FEATURES.has(name) ? LISTING_READER : 1,
  );
  const minReaderVersion = Math.max(protocol.minReaderVersion, ...readerVersions);
  if (minWriterVersion < LISTING_WRITER) return { minReaderVersion, minWriterVersion };
  const writerFeatures = [...present, ...added];
  const readerFeatures = writerFeatures.filter((name) => READER_FEATURES.has(name));
  return {
    minReaderVersion,
    minWriterVersion,
    ...(minReaderVersion === LISTING_READER && { readerFeatures }),
    writerFeatures,
  };
}
