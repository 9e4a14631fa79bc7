// Input at and past each limit on nesting in docs/limits.md. This runs in Node and in a browser.

import {
  compile,
  disassemble,
  entryPoints,
  type Input,
  type Options,
  reflect,
  ShaderError,
  targets,
} from "shaderc-wasm";
import {
  bytecode,
  bytecodeWithStructs,
  counted,
  nested,
  source,
  spirvWithStructs,
} from "./inputs.js";

interface Trial {
  name: string;
  make: (depth: number) => Input;
  /** It must be read at this depth, and be compiled or refused by each target. */
  deepest: number;
  /** Part of the error for one level more, and for many more. Length alone has no limit. */
  refusal?: string;
  options?: Options;
  /** Without it, the input is compiled. */
  use?: (input: Input) => unknown;
}

const STATEMENTS: [string, string, string, string, number][] = [
  ["b = ", "f(", "a", ")", 97],
  ["b = ", "sin(", "a", ")", 97],
  ["b = ", "float(", "a", ")", 97],
  ["b = ", "(int)", "a", "", 97],
  ["b = ", "- ", "a", "", 97],
  ["b = ", "a ? ", "a", " : a", 97],
  ["b = ", "(", "a", " ? a : a)", 97],
  ["b = ", "(", "a", ").x", 97],
  ["b = ", "(a, ", "a", ")", 97],
  ["b = ", "list[", "n", "]", 97],
  ["b = ", "", "a", ".x", 97],
  ["", "b += ", "a", "", 98],
  ["float c = ", "{", "a", "}", 98],
  ["", "{", "b = a;", "}", 97],
  ["", "if (a > b++) {", "return 1;", "}", 97],
  ["", "for (int i = 0; i < n; ++i) {", "b += a;", "}", 97],
  ["", "do {", "b += a;", "} while (b < a);", 97],
];

const TOO_DEEP = "nests deeper than the limit of 100";
const STEP = "iadd r0.x, r0.x, l(1)\n";

const IN_SOURCE: Trial[] = [
  ...STATEMENTS.map(([start, open, inner, close, deepest]) => ({
    name: start + nested(2, open, inner, close),
    make: (depth: number) => source("", start + nested(depth, open, inner, close)),
    deepest,
    refusal: TOO_DEEP,
  })),
  {
    name: "namespaces",
    make: (depth) => source(nested(depth, "namespace s {", "", "}"), ""),
    deepest: 100,
    refusal: TOO_DEEP,
  },
  {
    name: "#if",
    make: (depth) => source(`#if ${nested(depth, "(", "1", ")")}\n#endif`, ""),
    deepest: 100,
    refusal: TOO_DEEP,
  },
  {
    name: "arrays",
    make: (depth) => source(`float x${"[1]".repeat(depth)};`, `b = x${"[0]".repeat(depth)}`),
    deepest: 32,
    refusal: "deeper than the limit",
  },
  {
    name: "structs",
    make: (depth) =>
      source(nested(depth, "struct {", "float x;", "} m;"), `b = ${"m.".repeat(depth)}x`),
    deepest: 32,
    refusal: "deeper than the limit",
  },
  {
    name: "bases",
    make: (depth) =>
      source(
        `struct S0 { float x; }; ${counted(depth, "struct S$ : S@ {};")} S${depth} s;`,
        "b = s.x",
      ),
    deepest: 32,
    refusal: "limit of 32 bases",
  },
  {
    name: "includes",
    make: (depth) => source(`#include "${depth}"`, ""),
    deepest: 64,
    refusal: "includes nest deeper than the limit of 64",
    options: { include: ({ name }) => (name === "1" ? "" : `#include "${Number(name) - 1}"`) },
  },
  {
    name: "control flow in DXBC",
    make: (depth) => source("", nested(depth, "[branch] if (a > b++) {", "b *= a;", "}")),
    deepest: 64,
    refusal: "limit of",
    options: { target: "dxbc" },
  },
];

const IN_BINARIES: Trial[] = [
  {
    name: "if_nz",
    make: (depth) => bytecode(nested(depth, "if_nz r0.x\n", STEP, "endif\n")),
    deepest: 128,
    refusal: "past the limit of 128",
  },
  {
    name: "loop",
    make: (depth) => bytecode(nested(depth, "loop\nbreakc_z r0.x\n", STEP, "endloop\n")),
    deepest: 128,
    refusal: "past the limit of 128",
  },
  {
    name: "call",
    make: (depth) =>
      bytecode(
        "call l1",
        `${counted(depth, "label l@\ncall l$\nret\n")}label l${depth}\n${STEP}ret`.replace(
          /.*\n.*\n.*\n/,
          "",
        ),
      ),
    deepest: 32,
    refusal: "past the limit of 32",
  },
  {
    name: "control flow in WGSL",
    make: (depth) => bytecode(nested(depth, "if_nz r0.x\n", STEP, "endif\n")),
    deepest: 30,
    refusal: " control flow ",
    options: { target: "wgsl" },
  },
  {
    name: "operands",
    make: (depth) => bytecode(`mov r0.x, ${nested(depth, "x0[", "r0.x", " + 0].x")}`),
    deepest: 4,
    refusal: "nest",
  },
  {
    name: "structs in bytecode",
    make: bytecodeWithStructs,
    deepest: 64,
    refusal: "nest",
    options: { flags: ["--no-checksum"] },
  },
  {
    name: "structs in a listing",
    make: bytecodeWithStructs,
    deepest: 64,
    refusal: "nest",
    use: (input) => disassemble(input, { checksum: false }),
  },
  {
    name: "structs in SPIR-V",
    make: spirvWithStructs,
    deepest: 255,
    refusal: "255",
    use: (input) => [disassemble(input), reflect(input)],
  },
];

const calls = (depth: number, body: string) =>
  `float f0(float x) { return x; } ${counted(depth, `float f$(float x) { ${body} }`)}`;

/** These take seconds each in a module that is not optimised. */
const LONG: Trial[] = [
  { name: "sum", make: (count) => source("", `b = a${" + a".repeat(count)}`), deepest: 10_000 },
  {
    name: "Horner",
    make: (count) => source("", `b = ${nested(count, "2 + a * (", "a", ")")}`),
    deepest: 3000,
  },
  {
    name: "&&",
    make: (count) => source("", `b = a > 0${counted(count, " && a != @")}`),
    deepest: 3000,
  },
  {
    name: "?:",
    make: (count) => source("", `b = ${counted(count, "n == @ ? a * @ : ")}a`),
    deepest: 3000,
  },
  {
    name: "macros",
    make: (count) => source("#define F(x) x\n", `b = ${nested(count, "F(", "a", ")")}`),
    deepest: 3000,
  },
  {
    name: "else if",
    make: (count) => source("", counted(count, "if (n == @) b = a * @; else ")),
    deepest: 1000,
  },
  {
    name: "else if past SPIR-V's 1,023",
    make: (count) => source("", counted(count, "if (n == @) b = a * @; else ")),
    deepest: 5000,
  },
  {
    name: "calls",
    make: (count) => source(calls(count, "return f@(x) + 1;"), `b = f${count}(a)`),
    deepest: 2000,
  },
  {
    name: "control flow around inlined calls",
    make: (count) =>
      source(calls(count, "[branch] if (x > @) x = f@(x * a); return x;"), `b = f${count}(a)`),
    deepest: 600,
    options: { flags: ["--optimize-ir"] },
  },
];

export const GROUPS = { source: IN_SOURCE, binaries: IN_BINARIES, long: LONG };

/** Gives the error's message, or nothing if there is none. Only the compiler's own refusals count. */
function refusalOf(run: () => unknown): string | undefined {
  try {
    run();
    return undefined;
  } catch (error) {
    if (error instanceof ShaderError && error.cause === undefined)
      return error.message.slice(0, 300);
    throw error;
  }
}

function* faultsOf({ make, deepest, refusal, options, use }: Trial): Generator<string> {
  const compileTo = (target: string) => (input: Input) => {
    if (typeof input === "string") entryPoints(input, { include: options?.include });
    const profile = typeof input === "string" ? "ps_5_0" : undefined;
    compile(input, { profile, target, reflect: true, ...options });
  };
  const first = use ?? compileTo("ir");
  const said = refusalOf(() => first(make(deepest)));
  if (said !== undefined) yield `at ${deepest} it said: ${said}`;

  const writers = targets().filter(
    (target) => !/^(ir|spvasm|(gl|es)sl(?!450|100).*)$/.test(target),
  );
  for (const target of use || options?.target ? [] : writers) {
    refusalOf(() => compileTo(target)(make(deepest)));
  }
  for (const depth of refusal === undefined ? [] : [deepest + 1, 20_000]) {
    const said = refusalOf(() => first(make(depth)));
    if (!said?.includes(refusal ?? "")) yield `at ${depth} it said: ${said ?? "nothing"}`;
  }
}

/** Runs the trials of a group, and says what went wrong. */
export function run(group: keyof typeof GROUPS): string[] {
  return GROUPS[group].flatMap((trial) => {
    try {
      return [...faultsOf(trial)].map((fault) => `${trial.name}: ${fault}`);
    } catch (error) {
      return [`${trial.name}: ${String(error)}`];
    }
  });
}
