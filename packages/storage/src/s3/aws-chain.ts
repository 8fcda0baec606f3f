// The build makes this a bundle of its own, which the others load on demand. A copy in each would add megabytes.
export { defaultProvider } from '@aws-sdk/credential-provider-node';
