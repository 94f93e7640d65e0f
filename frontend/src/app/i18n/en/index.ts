import { access } from "./access";
import { drive } from "./drive";
import { problems } from "./problems";
import { uploads } from "./uploads";

export const en = { ...drive, ...uploads, ...access, ...problems };
