import { useReactiveVar } from "@apollo/client/react";
import { preference } from "../preference";
import { en } from "./en";
import { zh } from "./zh";

export type Text = typeof en;

const TEXTS = { en, "zh-CN": zh };
export const LANGUAGE_NAMES = { en: "English", "zh-CN": "简体中文" };

const asked = navigator.languages.find((tag) => /^(en|zh)\b/i.test(tag));
export const language = preference(
  "language",
  ["en", "zh-CN"],
  asked?.startsWith("zh") ? "zh-CN" : "en",
);

export function useText(): Text {
  return TEXTS[useReactiveVar(language.current)];
}
