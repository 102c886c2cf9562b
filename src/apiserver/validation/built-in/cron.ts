// Cron schedules, as the CronJob API reads them.

interface Column {
  readonly name: string;
  readonly min: number;
  readonly max: number;
  readonly words?: string;
}

const COLUMNS: readonly Column[] = [
  { name: "minute", min: 0, max: 59 },
  { name: "hour", min: 0, max: 23 },
  { name: "day of the month", min: 1, max: 31 },
  { name: "month", min: 1, max: 12, words: "jan feb mar apr may jun jul aug sep oct nov dec" },
  { name: "day of the week", min: 0, max: 6, words: "sun mon tue wed thu fri sat" },
];
const DESCRIPTOR = /^@(yearly|annually|monthly|weekly|daily|midnight|hourly)$/;
const DURATION = /^[-+]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|\u00b5s|\u03bcs|ms|s|m|h))+)$/;

interface ScheduleFault {
  /** The API server's words. */
  readonly detail: string;
  readonly help: string;
}

export function scheduleFault(schedule: string): ScheduleFault | undefined {
  if (schedule.startsWith("@every ")) {
    return DURATION.test(schedule.slice(7))
      ? undefined
      : { detail: "failed to parse duration", help: "write a duration such as @every 1h30m" };
  }
  if (schedule.startsWith("@")) {
    const help = "use @hourly, @daily, @weekly, @monthly, @yearly or five fields";
    return DESCRIPTOR.test(schedule) ? undefined : { detail: `unrecognized descriptor: ${schedule}`, help };
  }
  const fields = schedule.split(/\s+/).filter(Boolean);
  if (fields.length !== COLUMNS.length) {
    const help = "write five fields: minute, hour, day of the month, month and day of the week";
    return { detail: `expected exactly 5 fields, found ${fields.length}`, help };
  }
  for (const [i, column] of COLUMNS.entries()) {
    for (const range of fields[i]?.split(",").filter(Boolean) ?? []) {
      const detail = rangeFault(range, column);
      if (detail)
        return {
          detail,
          help: `write the ${column.name} with numbers from ${column.min} to ${column.max}, "*", "-", "/" and ","`,
        };
    }
  }
  return undefined;
}

function rangeFault(range: string, { min, max, words }: Column): string | undefined {
  const [span = "", step, ...moreSteps] = range.split("/");
  const [low = "", high, ...moreEnds] = span.split("-");
  const numberOf = (text: string): number => {
    const index = words?.split(" ").indexOf(text.toLowerCase()) ?? -1;
    return index >= 0 ? min + index : /^\+?\d+$/.test(text) ? Number(text) : NaN;
  };
  const isAll = low === "*" || low === "?";
  const [start, end] = isAll ? [min, max] : [numberOf(low), high === undefined ? undefined : numberOf(high)];
  if (Number.isNaN(start)) return `failed to parse int from ${low}`;
  if (!isAll && moreEnds.length > 0) return `too many hyphens: ${range}`;
  if (Number.isNaN(end)) return `failed to parse int from ${high ?? ""}`;
  if (moreSteps.length > 0) return `too many slashes: ${range}`;
  if (step !== undefined && !/^\+?\d+$/.test(step))
    return /^-\d+$/.test(step) ? "negative number" : `failed to parse int from ${step}`;
  const last = end ?? (step === undefined ? start : max);
  if (start < min) return `beginning of range (${start}) below minimum (${min}): ${range}`;
  if (last > max) return `end of range (${last}) above maximum (${max}): ${range}`;
  if (start > last) return `beginning of range (${start}) beyond end of range (${last}): ${range}`;
  return Number(step) === 0 ? `step of range should be a positive number: ${range}` : undefined;
}
