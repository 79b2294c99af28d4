// What must change at a provider for it to match the catalogue. These rules hold for both providers.
import { Failure } from "../lib/command.ts";
import { MARK, type Metadata } from "./file.ts";
import { describeTerms, meets, type Terms } from "./terms.ts";

/** A product or a price at the provider. */
export interface Existing {
  id: string;
  isActive: boolean;
  metadata: Record<string, string | number | boolean>;
}

export interface Change {
  kind: "create" | "update";
  title: string;
  details: string[];
  apply(): Promise<unknown>;
}

type Fields = Record<string, string | null | undefined>;

/** An empty value in the file deletes its key, so it is never sent as a value. */
export function withoutEmpty<T>(metadata: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(metadata).filter(([, value]) => value !== ""));
}

/** A line for each field that differs. One that the file does not name is left as it is. */
export function changedFields(actual: Record<string, unknown>, wanted: Fields): string[] {
  return Object.entries(wanted).flatMap(([name, value]) => {
    const old = String(actual[name] ?? "");
    if (value === undefined || value === old) return [];
    return old === "" ? `${name} = ${value}` : `${name}: ${old} -> ${value || "(deleted)"}`;
  });
}

export class Difference {
  /** In the order in which they must be applied. */
  readonly changes: Change[] = [];
  /** What differs, and is left as it is. */
  readonly notes: string[] = [];
  /** The id to put in a checkout, by the price's key. A new price gets its id when its change is applied. */
  readonly prices: Record<string, string> = {};

  /** The object that has this key. An archived one counts only if there is no other, and it stays archived. */
  find<T extends Existing>(objects: T[], key: string): T | undefined {
    const marked = objects.filter(({ metadata }) => metadata[MARK] === key);
    const active = marked.filter(({ isActive }) => isActive);
    if (active.length > 1) {
      const ids = active.map(({ id }) => id).join(" and ");
      throw new Failure(`${ids} have the same ${MARK}, ${key}. Remove that key from all but one in the dashboard.`);
    }
    const found = active[0] ?? marked[0];
    if (found && !found.isActive) this.notes.push(`${key} is archived (${found.id}), so nobody can buy it.`);
    return found;
  }

  requireSameTerms(key: string, actual: Terms, wanted: Terms): void {
    if (meets(actual, wanted)) return;
    throw new Failure(
      `${key} costs ${describeTerms(actual)}, and the file says ${describeTerms(wanted)}. ` +
        "A price never changes, so give the new one a new key.",
    );
  }

  create(title: string, fields: Fields, apply: Change["apply"]): void {
    this.changes.push({ kind: "create", title, details: changedFields({}, { ...fields, [MARK]: undefined }), apply });
  }

  /** Does nothing if there are no details. */
  update(title: string, details: string[], apply: Change["apply"]): void {
    if (details.length > 0) this.changes.push({ kind: "update", title, details, apply });
  }

  /** Other programs may keep their keys in the same metadata, so a key is deleted only when the file says so. */
  changedMetadata(key: string, { metadata }: Existing, wanted: Metadata): string[] {
    for (const name of Object.keys(metadata).filter((name) => !Object.hasOwn(wanted, name))) {
      this.notes.push(`${key} also has the key ${name}, which stays. To delete it, set it to "" in the file.`);
    }
    return changedFields(metadata, wanted);
  }

  noteLeftovers(objects: Existing[], keys: string[]): void {
    for (const { id, isActive, metadata } of objects) {
      const key = metadata[MARK];
      if (!isActive || key === undefined || keys.includes(String(key))) continue;
      this.notes.push(`${key} (${id}) is not in the file, and stays on sale until you archive it.`);
    }
  }

  /** A product that was made in the dashboard is never taken over on a guess. */
  noteNamesakes(products: (Existing & { name: string })[], key: string, name: string): void {
    for (const { id } of products.filter((each) => each.isActive && each.name === name && !(MARK in each.metadata))) {
      this.notes.push(
        `${id} is called "${name}" too. To use it for ${key}, first give it the metadata ${MARK}=${key}.`,
      );
    }
  }

  async apply(onApplied: (change: Change) => void = () => {}): Promise<void> {
    for (const change of this.changes) {
      await change.apply().catch((error: Error) => {
        throw new Error(`${change.title}: ${error.message}`);
      });
      onApplied(change);
    }
  }
}
