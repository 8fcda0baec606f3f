/** A URL in text ends at white space or at a quote. */
const URL_IN_TEXT = /\b(https?|s3a?):\/\/([^\s`"<>]+)/gi;
/** A Spark Connect string, in which any parameter may be a secret. */
const CLUSTER_IN_TEXT = /\bsc:\/\/[^\s`'"<>]+/gi;
/** What follows a URL in a sentence or a statement. */
const CLOSING_MARKS = /['),.:;]{0,3}$/;

/** Stars out what may be secret in the URLs of a text. Nothing moves, so spans stay true. */
export function redactUrls(text: string): string {
  return withoutUserOrQuery(text).replace(CLUSTER_IN_TEXT, (url) =>
    url.replace(/(?<==)[^;]+/g, (value) => starred(value, 0, value.length)),
  );
}

function withoutUserOrQuery(text: string): string {
  return text.replace(URL_IN_TEXT, (_, scheme: string, rest: string) => {
    const isWeb = /^http/i.test(scheme);
    const [authority] = rest.split(isWeb ? /[/?#]/ : '/', 1);
    // A secret key may hold a `/`, and a bucket's name never has a `:`.
    const userEnd = Math.max(authority.lastIndexOf('@'), !isWeb && authority.includes(':') ? rest.indexOf('@') : 0, 0);
    const shown = starred(rest, 0, userEnd);
    const query = isWeb ? shown.indexOf('?') + 1 : 0;
    return `${scheme}://${query > 0 ? starred(shown, query, Math.max(query, shown.search(CLOSING_MARKS))) : shown}`;
  });
}

function starred(text: string, start: number, end: number): string {
  return text.slice(0, start) + '*'.repeat(end - start) + text.slice(end);
}
