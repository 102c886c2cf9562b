import { UsageError } from "./options.ts";

/** The base revision cannot be had. The Action then lints everything, where the CLI stops. */
export class BaseError extends UsageError {}
