/** A URL in text ends at white space or at a quote. */
const URL_IN_TEXT = /(https?|s3a?|sc):\/\/([^\s`"<>]+)/gi;
/** What follows a URL in a sentence or a statement. */
const CLOSING_MARKS = /['),.:;]{0,3}$/;
/** The secret of a Spark Connect string, however its start is mistyped. It may hold spaces, so it ends with its quotation. */
const CLUSTER_SECRET = /(?<=;(?:token|authorization)=).+?(?='[\s.,)]|'?$)/gim;

/** Stars out the user info of URLs in a text, the query of web ones, and tokens. Nothing moves, so spans stay true. */
export function redactUrls(text: string): string {
  return withoutUserOrQuery(text).replace(CLUSTER_SECRET, (secret) => starred(secret, 0, secret.length));
}

function withoutUserOrQuery(text: string): string {
  return text.replace(URL_IN_TEXT, (_, scheme: string, rest: string) => {
    const isWeb = /^http/i.test(scheme);
    const isBucket = /^s3/i.test(scheme);
    const [authority] = rest.split(isWeb ? /[/?#]/ : '/', 1);
    // A secret key may hold a `/`, and a bucket's name never has a `:`.
    const userEnd = Math.max(
      authority.lastIndexOf('@'),
      isBucket && authority.includes(':') ? rest.indexOf('@') : 0,
      0,
    );
    const shown = starred(rest, 0, userEnd);
    const query = isWeb ? shown.indexOf('?') + 1 : 0;
    return `${scheme}://${query > 0 ? starred(shown, query, Math.max(query, shown.search(CLOSING_MARKS))) : shown}`;
  });
}

function starred(text: string, start: number, end: number): string {
  return text.slice(0, start) + '*'.repeat(end - start) + text.slice(end);
}
