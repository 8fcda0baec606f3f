import { createHash, createHmac } from 'node:crypto';
import { AwsV4Signer } from 'aws4fetch';
import type { HttpRequest } from '../remote/exchange.ts';
import type { S3Credentials } from '../remote/options.ts';

/** WebCrypto sends each hash through the thread pool, which took a quarter of the time of a small request. */
class DirectSigner extends AwsV4Signer {
  override async signature(): Promise<string> {
    const hmac = (key: Buffer, text: string): Buffer => createHmac('sha256', key).update(text).digest();
    const key = this.credentialString.split('/').reduce(hmac, Buffer.from(`AWS4${this.secretAccessKey}`));
    const digest = createHash('sha256')
      .update(await this.canonicalString())
      .digest('hex');
    return hmac(key, ['AWS4-HMAC-SHA256', this.datetime, this.credentialString, digest].join('\n')).toString('hex');
  }
}

export async function signed(request: HttpRequest, keys: S3Credentials, region: string): Promise<HttpRequest> {
  const { method, url, headers } = request;
  const result = await new DirectSigner({ ...keys, service: 's3', region, method, url: url.href, headers }).sign();
  return { ...request, headers: Object.fromEntries(result.headers) };
}
