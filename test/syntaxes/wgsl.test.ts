import { checkScopes, load } from "./tokenizer.ts";

const grammar = await load();
const check = (snippet, ...scopes) => checkScopes(grammar, snippet, scopes);

const variable = "variable.other.readwrite";
const constant = "variable.other.constant";
const member = "variable.other.property";
const enumerant = "variable.other.enummember";
const directive = "keyword.control.directive";

describe("WGSL grammar", () => {
  it("nests block comments", () => {
    check("/* a /* b */\n«still» */ «x»", "comment.block", variable);
    check("/* // */ «x» //«a /* b»\n«y»", variable, "comment.line", variable);
  });

  it("knows every form of literal", () => {
    check("«0» «0i» «123» «1u» «1lu»", "constant.numeric.integer.decimal");
    check("«0x123» «0X123u» «0x3f» «0x1e»+2", "constant.numeric.integer.hex");
    check("«0.e+4f» «01.» «.01» «12.34» «.0f» «0h» «1e-3» «42f» «1.5lf»", "constant.numeric.float.decimal");
    check("«0xa.fp+2» «0x1P+4f» «0X.3» «0x3p+2h» «0X1.fp-4» «0x1.»", "constant.numeric.float.hex");
    check("«true» «false»", "constant.language");
    check("«012»\n«1h2»", "source");
  });

  it("colours context-dependent names only in their attributes", () => {
    check("@«builtin»(«position») «position»", "entity.name.function.decorator", enumerant, variable);
    check("@interpolate(«flat», «either») @builtin(frag_depth,\n«less»)", enumerant);
    check("@diagnostic(«off», «derivative_uniformity»)", `${enumerant}.severity`, `${enumerant}.diagnostic-rule`);
    check("@workgroup_size((«flat» + 1) * 2, «8»)", variable, "constant.numeric");
  });

  it("knows global directives", () => {
    check("«enable» «f16», «subgroups»;", directive, enumerant);
    check("«requires» «buffer_view»;", directive, enumerant);
    check("«diagnostic»(«error», «a».«b»);", directive, enumerant);
  });

  it("knows keywords, but not as parts of names", () => {
    check("«loop» { «continuing» { «break» «if» x; } }", "keyword.control");
    check("«iffy» «for_» «éif» «ifé» «vec3fa»", variable);
    check("switch x { case «A1»: { «y» = 1; } default: { «z»++; } }", constant, variable);
  });

  it("colours enumerants only in template lists", () => {
    check("var<«storage», «read»> «storage»: u32;", "storage.modifier", "storage.modifier", variable);
    check("let «read» = «uniform» + f(«write», «rgba8unorm»);", variable);
    check("var t: texture_storage_2d<«rgba8unorm», «write»>;", enumerant, "storage.modifier");
    check("alias P = ptr<«storage», «read», «read»>;", "storage.modifier", "entity.name.type", "storage.modifier");
  });

  it("knows type positions", () => {
    check("var a: «array»<«vec3»<«f32»>>= «array»(«mat2x2h»()); var s: «sampler»;", "support.type");
    check("struct «S» { a: «t» } alias «A» = array<«S»>; fn f(a:\n«S») -> @location(0) «S» {}", "entity.name.type");
    check("var a: array<f32, «n» * (4 «>>» 1)>;", variable, "keyword.operator.bitwise");
    check("let a = «bitcast»<«U»>(b);", "support.function", "entity.name.type");
    check("var b: «buffer»<4>; if «buffer» < «sampler» {}", "support.type", variable);
  });

  it("tells built-in functions from the user's", () => {
    check("«atan2»(«subgroupExclusiveAdd»(«pack4xU8Clamp» (x)))", "support.function");
    check("fn «step»() { «stepper»(); }", "entity.name.function");
    check("let «length» = «step»;", variable);
  });

  it("knows parameters, members and constants", () => {
    check("fn f(@location(0) «a»: array<u32, 2>,\n«b»: u32) {}", "variable.parameter");
    check("struct S {\n@size(16) «min»: u32,\n«f32»: f32 }\nlet a = s.«min» + v[0].«xy»;", member);
    check("const «n» = «MAX_2»; override «size»: u32;", constant);
  });

  it("takes Unicode names", () => {
    check("let «Δέλτα» = «réflexion» + «𐰓𐰏𐰇» + «गुलाबी»;", variable);
    check("fn «検定»() {}", "entity.name.function");
  });

  it("takes the longest operator", () => {
    check("a «<<=» b «<» c «>» d «&&» «!»e «!=» f«++» «%=» «~»g", "keyword.operator");
  });

  it("colours preprocessor lines", () => {
    check('#«include» «"a//b.wgsl"»\n#include «<a.wgsl>»\n#include «a/b.wgsl»', directive, "string");
    check("#«ifdef» A\n#«else ifdef» B\n#«if» «defined»(C)\n#«endif»", directive);
    check("#define «V» vec4<\n«x»", "entity.name.function.preprocessor", variable);
    check("#define A 1 /* a\n«b» */", "comment.block");
    check("struct S {\n#«ifdef» A\n«a»: u32,\n#endif\n}", directive, member);
    check(
      "#import «a»::{\n«b»::{c},\n}\n«f»();",
      "entity.name.namespace",
      "entity.name.namespace",
      "entity.name.function",
    );
    check("@group(«#{G}») var a: array<«{{T}}», «${n}»>;", `${constant}.placeholder`);
  });

  it("colours WESL", () => {
    check("«import» package::a::{\nb «as» c };", "keyword.control.import");
    check("@«if»(A && !B) fn f() {} @«else» fn f() {}", directive);
    check("var a: «lights»::«Light»;", "entity.name.namespace", "entity.name.type");
  });

  it("recovers from half-typed code", () => {
    const starts = ["var<", "var a:", "var a: array<vec3<", "var a: ptr<function, S,", "@builtin(", "@id((", "fn g(a:"];
    for (const start of [...starts, "enable", "struct S { a:", "alias A =", "import a::{", "#import a::{"]) {
      check(`${start}\n«fn» «f»() {}`, "storage.type.function", "entity.name.function");
    }
  });
});
