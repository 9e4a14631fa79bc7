// CodeMirror, as both panes use it. Its colours are in styles/editor.css.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { Message } from "../compiler/outcome.js";
import { type Language, LANGUAGES } from "./languages.js";
import { rangeOf } from "./places.js";

export class Editor {
  readonly #view: EditorView;
  readonly #label: string;
  /** The language of the text that is shown, or nothing while it is being edited. */
  #shown: Language | undefined;

  constructor(parent: HTMLElement, label: string) {
    this.#label = label;
    this.#view = new EditorView({ parent });
    this.show("", "shader");
  }

  /** Starts on a new text, with a history of its own. Tab is not taken, so it leaves the editor. */
  edit(text: string, onChange: (text: string) => void): void {
    this.#shown = undefined;
    this.#start(text, [
      LANGUAGES.shader,
      history(),
      indentOnInput(),
      indentUnit.of("    "),
      bracketMatching(),
      keymap.of(historyKeymap),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onChange(state.doc.toString());
      }),
    ]);
  }

  /** Shows a text that can only be read. One in the same language keeps the scroll position. */
  show(text: string, language: Language): void {
    if (language === this.#shown) {
      this.#replace(text);
      return;
    }
    this.#shown = language;
    const withoutKeyboard = EditorView.contentAttributes.of({ inputmode: "none" });
    this.#start(text, [LANGUAGES[language], EditorState.readOnly.of(true), withoutKeyboard]);
  }

  /** Scrolls past the comments that start a listing. */
  skipHeader(): void {
    const start = Math.max(this.#view.state.doc.toString().search(/^[^/;\n]/m), 0);
    this.#view.dispatch({ effects: EditorView.scrollIntoView(start, { y: "start", yMargin: 0 }) });
  }

  /** Underlines the diagnostics that have a place. */
  underline(diagnostics: Message[]): void {
    const { state } = this.#view;
    const marks = diagnostics.flatMap((diagnostic) => {
      const range = rangeOf(diagnostic, state.doc);
      return range
        ? [{ ...range, severity: diagnostic.severity, message: diagnostic.message }]
        : [];
    });
    this.#view.dispatch(setDiagnostics(state, marks));
  }

  goTo(diagnostic: Message): void {
    const range = rangeOf(diagnostic, this.#view.state.doc);
    if (!range) return;
    const effects = EditorView.scrollIntoView(range.from, { y: "nearest", yMargin: 60 });
    this.#view.dispatch({ selection: { anchor: range.from, head: range.to }, effects });
    this.#view.focus();
  }

  #start(doc: string, own: Extension[]): void {
    const common = [
      lineNumbers(),
      highlightSpecialChars(),
      syntaxHighlighting(classHighlighter),
      keymap.of([...defaultKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": this.#label }),
    ];
    this.#view.setState(EditorState.create({ doc, extensions: [common, own] }));
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  /** Changes only what lies between the common start and end, which keeps the reader's place. */
  #replace(text: string): void {
    const old = this.#view.state.doc.toString();
    const shorter = Math.min(old.length, text.length);
    let [start, end] = [0, 0];
    while (start < shorter && old[start] === text[start]) start++;
    while (start + end < shorter && old.at(-1 - end) === text.at(-1 - end)) end++;
    const { scrollTop } = this.#view.scrollDOM;
    const insert = text.slice(start, text.length - end);
    this.#view.dispatch({ changes: { from: start, to: old.length - end, insert } });
    this.#view.scrollDOM.scrollTop = scrollTop;
  }
}
