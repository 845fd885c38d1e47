// Numbers and names, worded as the terminal words them.

const GROUPED = new Intl.NumberFormat("en");

export const BASELINE = "neutral_baseline";

export const number = (value) => GROUPED.format(value);
// Rounds as Python does, or a figure here could differ from the sentence beside it: halves go to
// the even digit, and the exact binary value counts, by which 2.675 is less than a half.
export const fixed = (value, digits) =>
  new Intl.NumberFormat("en", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    roundingMode: "halfEven",
  }).format(value.toFixed(60));
export const decimal = (value) => fixed(value, 2).replace(/\.?0+$/, "");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const spaced = (name) => name.replaceAll("_", " ");
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);

// Never rounded to 0% or 100%, which would say none or all.
export function percent(share) {
  const whole = fixed(share * 100, 0);
  if (whole === "0" && share > 1e-9) return "<1%";
  return whole === "100" && share < 1 - 1e-9 ? ">99%" : `${whole}%`;
}

export function duration(ms) {
  if (ms <= 0.5) return "<1 ms";
  if (ms < 999.5) return `${fixed(ms, 0)} ms`;
  if (ms < 59950) return `${fixed(ms / 1000, 1)} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function dollars(amount) {
  if (amount === null || amount === undefined) return "unknown";
  if (amount > 0 && amount < 0.0001) return "<$0.0001";
  return `$${fixed(amount, amount > 0 && amount < 0.1 ? 4 : 2)}`;
}

export function moment(iso) {
  const date = new Date(iso);
  return isNaN(date)
    ? iso
    : date.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}
