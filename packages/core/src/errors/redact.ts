/** A URL in text ends at white space or at a quote. */
const URL_IN_TEXT = /\b(?:https?|s3a?):\/\/[^\s`"<>]+/gi;
/** A secret key may hold a `/`, and a bucket's name never has a `:`. */
const USER_INFO = /^(s3a?:\/\/(?=[^/]*:.*@)|https?:\/\/(?=[^/?#]*@))([^/]*|[^@]*)(?=@)/i;
const QUERY = /^(http[^?#]*\?)(.*?)(?=['),.:;]*$)/i;

/** Stars out the user info of URLs in a text, and the query of web ones. Nothing moves, so spans stay true. */
export function redactUrls(text: string): string {
  const starred = (_: string, before: string, secret: string): string => before + '*'.repeat(secret.length);
  return text.replace(URL_IN_TEXT, (url) => url.replace(USER_INFO, starred).replace(QUERY, starred));
}
