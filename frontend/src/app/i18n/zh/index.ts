import { access } from "./access";
import { drive } from "./drive";
import { problems } from "./problems";
import { uploads } from "./uploads";

export const zh = { ...drive, ...uploads, ...access, ...problems };
