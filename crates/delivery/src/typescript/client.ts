// The client.

export interface Fault {
  code: string;
  message: string;
  path?: string;
}

/** A reply that is not a success. `faults` is empty if something else than the API gave it, such as a proxy. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly status: number;
  readonly faults: Fault[];

  constructor(status: number, faults: Fault[]) {
    const said = faults.map((fault) => fault.message).join(" ");
    super(said || `The server answered ${status}, and not as the delivery API does. Check the client's url.`);
    this.status = status;
    this.faults = faults;
  }

  has(code: string): boolean {
    return this.faults.some((fault) => fault.code === code);
  }
}

export type Hit<Found = Entry> = Found extends { type: infer Type }
  ? { type: Type; key: string; title: string; snippet: string; score: number; entry: Found }
  : never;

/** What is at a path. */
export type Resolution<Found = Entry> =
  | (Omit<Extract<Resolved, { entry: unknown }>, "entry"> & { entry: Found; redirect?: undefined })
  | { redirect: { to: string; status: number }; entry?: undefined };

type TypeWithUrl = { [Type in TypeName]: "url" extends keyof Entries[Type] ? Type : never }[TypeName];

export interface ClientOptions extends View {
  /** The server's address, such as `https://cms.example.com`. */
  url: string;
  /** From `fluentcms token add`. Keep it out of browsers. */
  token?: string | undefined;
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

export class Client {
  private readonly options: () => ClientOptions;

  constructor(options: ClientOptions) {
    // In a function, so that a client that is logged or sent as JSON shows no token.
    this.options = () => options;
  }

  /** A client like this one, but for these options. */
  with(changes: Partial<ClientOptions>): Client {
    return new Client({ ...this.options(), ...changes });
  }

  /** Gives `null` if there is none. */
  async entry<
    Type extends TypeName,
    Levels extends Depth = 1,
    Fields extends string = never,
    Fallback extends "none" = never,
  >(
    type: Type,
    key: string,
    options: EntryOptions<Type, Levels, Fields, Fallback> = {},
  ): Promise<NoInfer<Entry<Type, Levels, Fields, Fallback>> | null> {
    const parts = key.split("/");
    // No key has such a part, and in a URL it would lead to another route.
    if (parts.some((part) => ["", ".", ".."].includes(part))) return null;
    const route = ["entries", type, ...parts].map(encodeURIComponent).join("/");
    return orNull(this.get(route, options), "entry_not_found");
  }

  /** One page of a type's entries. */
  list<
    Type extends TypeName,
    Levels extends Depth = 1,
    Fields extends string = never,
    Fallback extends "none" = never,
    Sort extends string = never,
  >(
    type: Type,
    options: ListOptions<Type, Levels, Fields, Fallback, Sort> = {},
  ): Promise<NoInfer<Page<Entry<Type, Levels, Fields, Fallback>>>> {
    return this.get(`entries/${encodeURIComponent(type)}`, options);
  }

  /** The entries of every page, for `for await`. `limit` is the size of a page, and 200 if left out. */
  async *all<
    Type extends TypeName,
    Levels extends Depth = 1,
    Fields extends string = never,
    Fallback extends "none" = never,
    Sort extends string = never,
  >(
    type: Type,
    options: ListOptions<Type, Levels, Fields, Fallback, Sort> = {},
  ): AsyncGenerator<NoInfer<Entry<Type, Levels, Fields, Fallback>>, void, undefined> {
    let next = { ...options, limit: options.limit ?? 200 };
    while (true) {
      const page = await this.list<Type, Levels, Fields, Fallback, Sort>(type, next);
      yield* page.items;
      if (page.next_cursor === null) return;
      next = { ...next, offset: undefined, cursor: page.next_cursor };
    }
  }

  /** The entry at a path of the site, or where the path leads. Gives `null` if there is nothing. */
  resolve<Levels extends Depth = 1, Fields extends string = never, Fallback extends "none" = never>(
    path: string,
    options: EntryOptions<TypeWithUrl, Levels, Fields, Fallback> = {},
  ): Promise<NoInfer<Resolution<Entry<TypeWithUrl, Levels, Fields, Fallback>>> | null> {
    return orNull(this.get("resolve", { ...options, path }), "path_not_found");
  }

  /** Searches what is published now, whichever edition the client reads. */
  search<
    Type extends TypeName = TypeName,
    Levels extends Depth = 1,
    Fields extends string = never,
    Fallback extends "none" = never,
  >(
    words: string,
    options: SearchOptions<Type, Levels, Fields, Fallback> = {},
  ): Promise<NoInfer<Page<Hit<Entry<Type, Levels, Fields, Fallback>>>>> {
    const published = this.with({ revision: undefined, change_set: undefined, at: undefined });
    // Naming a depth gives each hit its entry.
    return published.get("search", { ...options, depth: options.depth ?? 1, q: words });
  }

  private async get<Reply>(route: string, given: Query): Promise<Reply> {
    const { url, token, fetch: send = fetch, ...view } = this.options();
    const { signal = null, filter, ...others } = given;
    const query = new URLSearchParams();
    for (const [name, value] of [...Object.entries(view), ...Object.entries(others)]) {
      if (value !== undefined && value !== null) query.set(name, asText(value));
    }
    if (filter) addFilter(query, "filter", filter);
    const headers: Record<string, string> = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await send(`${url.replace(/\/+$/, "")}/api/v1/${route}?${query}`, { headers, signal });
    const reply = parsed(await response.text());
    if (response.ok && reply) return reply as Reply;
    throw new ApiError(response.status, Array.isArray(reply?.errors) ? reply.errors : []);
  }
}

interface Query extends View {
  signal?: AbortSignal | undefined;
  filter?: object | undefined;
  depth?: unknown;
  path?: string;
  q?: string;
}

/** For a reference that may have stayed an address. */
export function isResolved<Reference extends Address<string>>(
  reference: Reference,
): reference is Extract<Reference, { values: unknown }> {
  return "values" in reference;
}

async function orNull<Reply>(reply: Promise<Reply>, code: string): Promise<Reply | null> {
  try {
    return await reply;
  } catch (error) {
    if (error instanceof ApiError && error.has(code)) return null;
    throw error;
  }
}

function parsed(text: string): { errors?: unknown } | null {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** A list gets commas between its items. */
function asText(value: unknown): string {
  return value instanceof Date ? value.toISOString() : String(value);
}

/** A query cannot hold an empty list or object, so that nothing passes is said with `_key`. */
function addFilter(query: URLSearchParams, root: string, filter: object): void {
  let passesNothing = false;

  function addGroup(name: string, members: object[]): void {
    let index = 0;
    for (const member of members) {
      const inner = new URLSearchParams();
      addFilter(inner, `${name}[${index}]`, member);
      if (String(inner) === "") continue;
      index += 1;
      inner.forEach((value, path) => void query.append(path, value));
    }
  }

  function add(name: string, value: unknown): void {
    if (Array.isArray(value)) {
      if (value.length === 0 && !name.endsWith("[_and]")) passesNothing = true;
      else if (/\[_(or|and)\]$/.test(name)) addGroup(name, value);
      else for (const item of value) query.append(`${name}[]`, asText(item));
    } else if (typeof value === "object" && value !== null && !(value instanceof Date)) {
      for (const [step, inner] of Object.entries(value)) add(`${name}[${step}]`, inner);
    } else if (value !== undefined) {
      query.append(name, asText(value));
    }
  }

  add(root, filter);
  if (passesNothing) query.set(`${root}[_key][exists]`, "false");
}
