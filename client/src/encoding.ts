// Puts arguments into a request, and refuses those that would arrive as something else.

export function segment(id: string): string {
  if (typeof id !== "string" || id === "" || !id.isWellFormed()) {
    throw new TypeError(`an id must be a string of Unicode that is not empty, and this is ${JSON.stringify(id)}`);
  }
  if (id === "." || id === "..") {
    throw new TypeError(`"${id}" cannot be an id, because a URL reads it as a folder; give your ids a prefix`);
  }
  return encodeURIComponent(id);
}

/** A template tag that percent-encodes the ids in a path. */
export function path(parts: TemplateStringsArray, ...ids: string[]): string {
  return String.raw(parts, ...ids.map(segment));
}

/** A query string with its `?`, or nothing. Parameters that are null or undefined are left out. */
export function query(parameters: object): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    if (value === undefined || value === null) continue;
    search.set(name, value instanceof Date ? value.toISOString() : String(value));
  }
  return search.size > 0 ? `?${search}` : "";
}

/** Usage is kept by the day in UTC, so a `Date` stands for that day. */
export function day(date: Date | string | undefined): string | undefined {
  return date instanceof Date ? date.toISOString().slice(0, 10) : date;
}

/** `fetch` trims a header, and sends what is beyond ASCII as Latin-1 in Node but as UTF-8 in a Worker. */
export function headerValue(name: string, value: string): string {
  if (typeof value !== "string" || !/^[!-~]([ -~]*[!-~])?$/.test(value)) {
    throw new TypeError(`${name} must be printable ASCII, not empty, and with no space at either end`);
  }
  return value;
}

/** JSON writes NaN as null, and an `amount` of null means all of it. */
export function json(body: object): string {
  return JSON.stringify(body, (field: string, value: unknown): unknown => {
    if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`\`${field}\` is ${value}`);
    return value;
  });
}
