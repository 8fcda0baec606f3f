// The build makes this a bundle of its own, which the others share. A copy in each would add megabytes.
import * as grpcJs from '@grpc/grpc-js';
import protobufJs from 'protobufjs';

// Constants, since Node does not find the names that minified CommonJS exports again.
export const grpc: typeof grpcJs = grpcJs;
export const protobuf: typeof protobufJs = protobufJs;
