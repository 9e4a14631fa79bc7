import { Compiler } from "./compiler/client.js";
import { messageOf } from "./dom.js";
import { Playground } from "./playground.js";
import { showStatus } from "./views/output.js";

try {
  const compiler = new Compiler();
  await new Playground(compiler, await compiler.call("targets")).openAddress();
} catch (error) {
  showStatus(`The compiler did not load: ${messageOf(error)}`, "error");
}
