import { Compiler } from "sinter-compiler";

/** The one behind the views. Running and downloading have their own, so that the views go on working meanwhile. */
export const compiler = new Compiler();

export const description = compiler.describe();
