// Prints the o200k_base tokens in a JSON array of texts on standard input.
import { readFileSync } from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

const texts = JSON.parse(readFileSync(0, "utf8"));
console.log(texts.reduce((sum, text) => sum + countTokens(text), 0));
