/** What a builder has made: a source for `compile`, `run`, `explain` and `check`. */
export class Module {
  declare protected readonly brand: "module";
  readonly name: string;
  /** @internal */
  readonly script: string;

  /** @internal */
  constructor(name: string, script: string) {
    this.name = name;
    this.script = script;
  }
}
