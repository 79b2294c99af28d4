// The providers' minor units are not ISO's, so Intl cannot tell them: ISK and UGX amounts carry two decimals.
const ZERO_DECIMAL: string[] = "BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF".split(" ");
const THREE_DECIMAL: string[] = "BHD JOD KWD OMR TND".split(" ");

/** `code` is in capitals. */
export function decimalsOf(code: string): number {
  if (ZERO_DECIMAL.includes(code)) return 0;
  return THREE_DECIMAL.includes(code) ? 3 : 2;
}

/** Writes an amount of the API, which is in minor units: 2000 `usd` is "$20.00", and 3000 `jpy` is "¥3,000". */
export function formatMoney(amount: number, currency: string, locale?: string): string {
  const decimals = decimalsOf(currency.toUpperCase());
  const options = { style: "currency", currency, maximumFractionDigits: decimals } as const;
  return (amount / 10 ** decimals).toLocaleString(locale, options);
}
