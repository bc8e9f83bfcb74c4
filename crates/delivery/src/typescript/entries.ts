// What a request gives, worked out from `Model`.

export type DecimalField = { $kind: "decimal" };
export type DateField = { $kind: "date" };
export type TimeField = { $kind: "time" };
export type JsonField = { $kind: "json" };
export type MediaField = { $kind: "media" };
export type ReferenceField<Type> = { $kind: "reference"; $to: Type };
/** A reference that stands for one field. It comes whole, and no depth resolves a reference inside it. */
export type QuotedField<Field> = { $kind: "quoted"; $field: Field };

export type TypeName = keyof Model;
export type Depth = 0 | 1 | 2 | 3;

/** A reference that is not resolved. */
export type Address<Type = TypeName> = Type extends unknown ? { type: Type; key: string } : never;

/** An entry as it is delivered with this `depth`, these `fields` (`never` for all) and this `fallback`. */
export type Entry<
  Type = TypeName,
  Levels extends Depth = 1,
  Fields extends string = never,
  Fallback = never,
> = Type extends TypeName
  ? Omit<Entries[Type], "values"> & { values: Members<Model[Type], Levels, Fields, Fallback> }
  : never;

type Members<Shape, Levels extends Depth, Fields extends string, Fallback> = {
  [Name in keyof Shape as Wanted<Name, Fields>]: Value<
    Exclude<Shape[Name], undefined>,
    Levels,
    FieldsInside<Name, Fields>,
    Fallback
  >;
};

type Value<Field, Levels extends Depth, Fields extends string, Fallback> = Field extends string | number | boolean
  ? Field
  : Field extends DecimalField | DateField | TimeField
    ? string
    : Field extends JsonField
      ? unknown
      : Field extends MediaField
        ? Media
        : Field extends QuotedField<infer Quoted>
          ? Value<Quoted, 0, never, never>
          : Field extends ReferenceField<infer Type>
            ? Referred<Type, Levels, Fields, Fallback>
            : Field extends Array<infer Item>
              ? Array<Value<Item, Levels, Fields, Fallback>>
              : Members<Field, Levels, Fields, Fallback>;

/** A path in `fields` resolves it at any depth. With no fallback, an entry that is not translated stays an address. */
type Referred<Type, Levels extends Depth, Fields extends string, Fallback> = Levels extends unknown
  ? [Levels, Fields] extends [0, never]
    ? Address<Type>
    : Entry<Type, [0, 0, 1, 2][Levels], Fields, Fallback> | (Fallback extends "none" ? Address<Type> : never)
  : never;

// Among the paths that go inside a value, "*" says that all the rest of it is wanted too.
type FirstStep<Path> = Path extends `${infer Name}.${string}` ? Name : Path;
type StepsAfter<Name, Path> = Path extends `${Name & string}.${infer Rest}` ? Rest : never;
type Wanted<Name, Fields> = [Fields] extends [never]
  ? Name
  : "*" extends Fields
    ? Name
    : Extract<Name, FirstStep<Fields> | "_block">;
type FieldsInside<Name, Fields> = [StepsAfter<Name, Fields>] extends [never]
  ? never
  : StepsAfter<Name, Fields> | ([Extract<Fields, Name | "*">] extends [never] ? never : "*");
