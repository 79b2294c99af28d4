/** `api_access` becomes "api access". */
export function nameOf(key: string): string {
  return key.replaceAll("_", " ");
}

/** Balances and limits are usually named by regular English plurals. An app with other names passes its own `labels`. */
function singular(name: string): string {
  if (name.endsWith("ies")) return `${name.slice(0, -3)}y`;
  if (/(ch|sh|ss|x)es$/.test(name)) return name.slice(0, -2);
  return /..[^isu]s$/.test(name) ? name.slice(0, -1) : name;
}

/** "1 credit" or "1,500 credits". */
export function amountOf(amount: number, key: string, locale?: string): string {
  return `${amount.toLocaleString(locale)} ${nameOf(amount === 1 ? singular(key) : key)}`;
}
