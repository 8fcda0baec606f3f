import type { Endpoint } from './client/endpoint.ts';
import type { SparkClient } from './client/spark-client.ts';

export * from './answers/batches.ts';
export * from './answers/spark-plan.ts';
export * from './client/endpoint.ts';
export type { Asker, SparkClient } from './client/spark-client.ts';
export * from './protocol/messages.ts';
export type { TableRead } from './translation/plans.ts';
export * from './translation/refusal.ts';
export type { HeldRows } from './translation/sources.ts';
export { quoted, schemaText } from './translation/spelling.ts';
export * from './translation/translate.ts';

/** gRPC loads here, so not before something is sent. */
export async function loadClient(endpoint: Endpoint): Promise<SparkClient> {
  return new (await import('./client/spark-client.ts')).SparkClient(endpoint);
}
