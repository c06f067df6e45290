import assert from "node:assert/strict";
import { readSyntax } from "./tokenizer.ts";

const { wordPattern, indentationRules, onEnterRules } = readSyntax("language-configuration.json");

describe("Language configuration", () => {
  it("takes Unicode names and whole numbers as words", () => {
    const words = "Δέλτα.x+1.5e-3f*v2.y-0x1.8p+2h".match(new RegExp(wordPattern.pattern, `g${wordPattern.flags}`));
    assert.deepEqual(words, ["Δέλτα", "x", "1.5e-3f", "v2", "y", "0x1.8p+2h"]);
  });

  it("indents after an open bracket, unless it is in a comment", () => {
    const increase = new RegExp(indentationRules.increaseIndentPattern);
    for (const line of ["fn f() {", "fn f( // why", "} else {"]) assert.match(line, increase);
    for (const line of ["fn f() {}", "// if a {", "//@ x = ["]) assert.doesNotMatch(line, increase);
  });

  it("continues a block comment, but not a product", () => {
    const appended = (previous, before) =>
      onEnterRules.find(
        ({ beforeText, afterText = "", previousLineText = "" }) =>
          before.match(beforeText) && "".match(afterText) && previous.match(previousLineText),
      )?.action.appendText;
    assert.equal(appended("/**", " * a"), "* ");
    assert.equal(appended("let a = b", "  * c"), undefined);
  });
});
