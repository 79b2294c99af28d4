import type { Migration } from "../controls.ts";
import type { Meter } from "./counts.ts";
import { roundTrip } from "./round-trips.ts";

/** The database as one invocation sees it. The Worker only calls `batch`. */
export function watched(database: D1Database, meter: Meter): D1Database {
  function batch(statements: D1PreparedStatement[]): Promise<D1Result[]> {
    return roundTrip("directory", meter, async () => {
      const results = await database.batch(statements);
      for (const { meta } of results) {
        meter.add("rows_read", meta.rows_read);
        meter.add("rows_written", meta.rows_written);
      }
      return results;
    });
  }
  // workers-rs knows a binding by the name of its constructor, which this keeps.
  return Object.assign(Object.create(database), { batch, prepare: database.prepare.bind(database) });
}

/** Applies the migrations that are new, and notes them in the table that wrangler uses. */
export async function migrate(database: D1Database, migrations: Migration[]): Promise<void> {
  await database.exec("CREATE TABLE IF NOT EXISTS d1_migrations (id INTEGER PRIMARY KEY, name TEXT UNIQUE)");
  const applied = (await database.prepare("SELECT name FROM d1_migrations").raw<[string]>()).flat();
  for (const { name, statements } of migrations.filter(({ name }) => !applied.includes(name))) {
    await database.batch([
      ...statements.map((sql) => database.prepare(sql)),
      database.prepare("INSERT INTO d1_migrations (name) VALUES (?)").bind(name),
    ]);
  }
}

const IS_OURS = "name NOT GLOB 'sqlite_*' AND name NOT GLOB '_cf_*'";

/** The schema as the migrations last left it. */
let migratedSchema: string | undefined;

async function schemaOf(database: D1Database): Promise<string> {
  return JSON.stringify(await database.prepare("SELECT sql FROM sqlite_schema ORDER BY name").raw());
}

/** Leaves an empty, migrated database. Emptying the tables is far quicker than migrating, if nobody has changed them. */
export async function reset(database: D1Database, migrations: Migration[]): Promise<void> {
  if (migratedSchema === (await schemaOf(database))) {
    const tables = await database
      .prepare(`SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'd1_migrations' AND ${IS_OURS}`)
      .raw<[string]>();
    await database.batch(tables.map(([name]) => database.prepare(`DELETE FROM "${name}"`)));
    return;
  }
  await dropEverything(database);
  await migrate(database, migrations);
  migratedSchema = await schemaOf(database);
}

async function dropEverything(database: D1Database): Promise<void> {
  const objects = await database
    .prepare(`SELECT type, name FROM sqlite_schema WHERE type IN ('table', 'view') AND ${IS_OURS} ORDER BY rowid DESC`)
    .raw<[string, string]>();
  const drops = objects.map(([type, name]) => `DROP ${type} "${name}"`);
  await database.batch(["PRAGMA defer_foreign_keys = true", ...drops].map((sql) => database.prepare(sql)));
}
