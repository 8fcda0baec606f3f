import { protobuf } from './grpc-libraries.ts';
import { SCHEMA } from './schema.ts';

const { root } = protobuf.parse(SCHEMA);

export function encoder(name: string): (message: object) => Buffer {
  const type = root.lookupType(name);
  return (message) => Buffer.from(type.encode(type.fromObject(message)).finish());
}

export function decoder<Message>(name: string): (bytes: Uint8Array) => Message {
  const type = root.lookupType(name);
  return (bytes) => type.toObject(type.decode(bytes), { longs: Number, arrays: true, objects: true }) as Message;
}
