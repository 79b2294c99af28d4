// The local bucket for the archive. The Worker gets it as `ARCHIVE` only while `DEV_ARCHIVE` is set.

async function keysIn(bucket: R2Bucket, cursor?: string): Promise<string[]> {
  const page = await bucket.list({ cursor });
  return [...page.objects.map(({ key }) => key), ...(page.truncated ? await keysIn(bucket, page.cursor) : [])];
}

/** The texts, by key. */
export async function filesIn(bucket: R2Bucket): Promise<Record<string, string | undefined>> {
  const read = async (key: string): Promise<[string, string | undefined]> => [
    key,
    await (await bucket.get(key))?.text(),
  ];
  return Object.fromEntries(await Promise.all((await keysIn(bucket)).map(read)));
}

export async function empty(bucket: R2Bucket): Promise<void> {
  for (const key of await keysIn(bucket)) await bucket.delete(key);
}
