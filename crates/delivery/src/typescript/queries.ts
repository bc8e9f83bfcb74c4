// What a request takes, worked out from `Model`. Paths are checked a step at a time, since they are too many to list.

type EntryFields<Type> = Type extends TypeName ? Model[Type] & { _key: string; _published_at: TimeField } : never;
type NamesIn<Shape> = Shape extends unknown ? keyof Shape & string : never;
type FieldOf<Shape, Name> = Shape extends unknown ? NonNullable<Shape[Name & keyof Shape]> : never;

/** What a filter sees of a field, past lists and quotes. */
type Innermost<Field> = Field extends Array<infer Inner> | QuotedField<infer Inner> ? Innermost<Inner> : Field;
/** The same for a sort, which does not enter lists. */
type Single<Field> = Field extends QuotedField<infer Inner> ? Single<Inner> : Exclude<Field, unknown[]>;
type OnlyObjects<Field> = Exclude<Field, string | number | boolean | { $kind: string }>;

/** What the next step of a filter or a sort may name. */
type Inside<Field> = Field extends MediaField
  ? { _key: string; alt: string; caption: string }
  : Field extends ReferenceField<infer Type>
    ? EntryFields<Type>
    : OnlyObjects<Field>;

type OrAnyText<Suggested> = Suggested | (string & Record<never, never>);

/** What a field is compared with. A reference is compared by its key, or by `type/key` if it has several types. */
type Operand<Field> = Field extends DecimalField
  ? number | string
  : Field extends DateField
    ? OrAnyText<"now">
    : Field extends TimeField
      ? OrAnyText<"now"> | Date
      : Field extends MediaField | ReferenceField<unknown>
        ? string
        : Extract<Field, string | number | boolean>;

type TextOperand<Field> = Field extends string | DateField | MediaField | ReferenceField<unknown> ? string : never;

type Operators<Field> = {
  [Operator in "eq" | "ne" | "lt" | "lte" | "gt" | "gte"]?: Operand<Field> | undefined;
} & {
  in?: ReadonlyArray<Operand<Field>> | undefined;
  contains?: TextOperand<Field> | undefined;
  starts_with?: TextOperand<Field> | undefined;
  exists?: boolean | undefined;
};

type Condition<Field> =
  | Operand<Field>
  | ([Inside<Field>] extends [never] ? Operators<Field> : OperatorsBeside<Field> | Conditions<Inside<Field>>);

/** A field inside, such as `contains`, takes the place of the operator of that name. */
type OperatorsBeside<Field> = Omit<Operators<Field>, NamesIn<Inside<Field>>>;

/** Every object seems to have members such as `constructor`, and a field may be named so too. */
type Conditions<Shape> = {
  [Name in NamesIn<Shape>]?:
    | Condition<Innermost<FieldOf<Shape, Name>>>
    | FieldOf<typeof Object.prototype, Name>
    | undefined;
};

/** Such as `{ price: { lt: 5 }, brand: { name: "Acme" } }`. What is `undefined` is left out. */
export type Filter<Type = TypeName> = Conditions<EntryFields<Type>> & {
  _or?: ReadonlyArray<Filter<Type>> | undefined;
  _and?: ReadonlyArray<Filter<Type>> | undefined;
};

type SortableIn<Shape> = {
  [Name in NamesIn<Shape>]: [Operand<Single<FieldOf<Shape, Name>>>] extends [never] ? never : Name;
}[NamesIn<Shape>];

/** The path if it is right, and otherwise those that may have been meant. */
type SortPath<Shape, Path> = Path extends `${infer Name extends NamesIn<Shape>}.${infer Rest}`
  ? `${Name}.${SortPath<Inside<Single<FieldOf<Shape, Name>>>, Rest>}`
  : SortableIn<Shape>;

type SortTerms<Shape, Term> = Term extends `-${infer Path}` ? `-${SortPath<Shape, Path>}` : SortPath<Shape, Term>;
type SortTerm<Type, Term> = Term extends SortTerms<EntryFields<Type>, Term> ? Term : SortTerms<EntryFields<Type>, Term>;

/** What the next step of `fields` may name. */
type Selectable<Field> =
  Field extends Array<infer Item>
    ? Selectable<Item>
    : Field extends ReferenceField<infer Type>
      ? Model[Type & TypeName]
      : OnlyObjects<Field>;

type FieldPaths<Shape, Path> = Path extends `${infer Name extends NamesIn<Shape>}.${infer Rest}`
  ? `${Name}.${FieldPaths<Selectable<FieldOf<Shape, Name>>, Rest>}`
  : NamesIn<Shape>;

type FieldPath<Type extends TypeName, Path> =
  Path extends FieldPaths<Model[Type], Path> ? Path : FieldPaths<Model[Type], Path>;

/** The language and the edition to read. Give only one of the last three. */
export interface View {
  locale?: Locale | undefined;
  /** Needs a token. */
  revision?: number | undefined;
  /** The site as this set would leave it. Needs a preview token. */
  change_set?: string | undefined;
  /** The site once every schedule up to this time has run. Needs a preview token. */
  at?: Date | string | undefined;
}

export interface EntryOptions<Type extends TypeName, Levels, Fields, Fallback> extends View {
  /** Levels of references to resolve; 1 if left out. */
  depth?: Levels;
  /** Only these, such as `["title", "author.name"]`. */
  fields?: ReadonlyArray<FieldPath<Type, Fields>>;
  /** With `"none"`, only the locale's own values. */
  fallback?: Fallback | undefined;
  signal?: AbortSignal | undefined;
}

export interface Paging {
  /** 1 to 200; 25 if left out. */
  limit?: number | undefined;
  offset?: number | undefined;
  /** The previous page's `next_cursor`. */
  cursor?: string | null | undefined;
}

export interface ListOptions<Type extends TypeName, Levels, Fields, Fallback, Sort>
  extends EntryOptions<Type, Levels, Fields, Fallback>,
    Paging {
  filter?: Filter<Type> | undefined;
  /** Such as `["-price", "brand.name"]`; `-` is for descending. */
  sort?: ReadonlyArray<SortTerm<Type, Sort>> | undefined;
}

export interface SearchOptions<Type extends TypeName, Levels, Fields, Fallback>
  extends Omit<EntryOptions<Type, Levels, Fields, Fallback>, "revision" | "change_set" | "at">,
    Paging {
  type?: Type;
  filter?: Filter<NoInfer<Type>> | undefined;
}
