// The specification's rules for conversion and overloads, for code that works out types by itself.
export {
  boolType,
  builtinFnType,
  commonType,
  concretize,
  convertible,
  convertValue,
  elemScalar,
  i32Type,
  isAbstract,
  type ScalarKind,
  scalarType,
  typeToString,
  u32Type,
  voidType,
} from "wesl/core";
