/** Keys for S3, in the shape that the AWS SDK uses. */
export interface S3Credentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
  /** When they lapse. A provider is called again before then. */
  readonly expiration?: Date;
}

/** How to reach `s3://` and `s3a://` URLs. */
export interface S3Options {
  /** A compatible server, such as `'http://localhost:9000'`. The default is `AWS_ENDPOINT_URL`, or else AWS. */
  readonly endpoint?: string | URL;
  /** The default is `AWS_REGION`, or else the region that the server names for the bucket. */
  readonly region?: string;
  /** Whether the bucket goes in the path rather than the host name. The default is true with an endpoint. */
  readonly pathStyle?: boolean;
  /** Keys, a function that provides them, or `'anonymous'` for a public bucket. The default is the AWS chain. */
  readonly credentials?: S3Credentials | (() => S3Credentials | Promise<S3Credentials>) | 'anonymous';
}

/** Patience with S3 and HTTP servers. */
export interface RequestOptions {
  /** How long a server may stay silent. The default is 20,000. */
  readonly timeoutMs?: number;
  /** How often a failed request is repeated. The default is 8. */
  readonly retries?: number;
}

export interface RemoteOptions {
  readonly s3?: S3Options;
  readonly requests?: RequestOptions;
}
