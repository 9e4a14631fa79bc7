/** What is compiled, and how. */
export interface Job {
  name: string;
  /** HLSL, or the bytes of bytecode or SPIR-V. */
  input: string | Uint8Array;
  includes: TextFile[];
  /** They follow the source. The entry point is empty until one is found. */
  entry: string;
  profile: string;
  /** What the user picked, or else what was first used. They return when the source allows it. */
  wantedEntry: string;
  wantedProfile: string;
  /** The user chose a stage that no entry point suggests, so it does not follow the source. */
  keepsStage: boolean;
  defines: string;
  flags: string;
  target: string;
}

export interface TextFile {
  name: string;
  text: string;
}

/** A browser does not tell a file's folder, so only the last part of a name counts. */
export function fileKey(name: string): string {
  return name.replace(/^.*[/\\]/, "").toLowerCase();
}

/** All that the user has chosen, which is what a link holds. */
export interface State extends Job {
  /** Which of an effect's outputs is shown, by its label. */
  output: string;
  /** The numbers that were set in the preview, by the path of their uniform. */
  uniforms: Record<string, number[]>;
}

export const BLANK: State = {
  name: "shader.hlsl",
  input: "",
  includes: [],
  entry: "",
  profile: "ps_5_0",
  wantedEntry: "",
  wantedProfile: "",
  keepsStage: false,
  defines: "",
  flags: "",
  target: "spirv",
  output: "",
  uniforms: {},
};
