// Tours of every screen, by controls that are the same in either language. Each yields the name of
// the screen that it has reached. They are taken in this order, as an admin, on a drive of NAMES.

export const NAMES = ["课件/第一单元/教案.docx", "课件/通知.txt", "a.txt", "old.zip"];

function controls(app) {
  const { page } = app;
  const shown = (selector) => page.locator(selector).first().waitFor();
  const withIcon = (icon) => `:is(button, a, [role=menuitem]):has(> .lucide-${icon})`;
  const press = (icon, within = page) => within.locator(withIcon(icon)).first().click();
  return {
    page,
    shown,
    press,
    async escape(selector = ".modal") {
      await page.keyboard.press("Escape");
      await page.locator(selector).waitFor({ state: "detached" });
    },
    async command(name, icon) {
      await app.row(name).getByRole("button").click();
      await press(icon, page.getByRole("menu"));
    },
    async submit(text) {
      await page.locator("form input:visible").first().fill(text);
      await page.keyboard.press("Enter");
    },
  };
}

export async function* driveScreens(app, drive) {
  const { page, shown, press, escape, command } = controls(app);
  const upload = (...files) => page.locator("input[type=file]").first().setInputFiles(files);
  const file = (name, buffer = Buffer.from("new")) => ({ name, mimeType: "text/plain", buffer });

  yield "table";
  await upload(file("a.txt"), file("x".repeat(256)));
  await shown(".answers");
  yield "equal names";
  await page.locator(".answers button").last().click();
  await shown('.tray [data-phase="stored"]');
  // A request that is never answered keeps the large file from finishing.
  await page.route("**/tus/*", () => {});
  const sending = page.waitForRequest((request) => request.method() === "PATCH");
  await upload(file("公开课.mp4", Buffer.alloc(9 << 20)));
  await sending;
  await press("pause");
  await shown('.tray [data-phase="paused"]');
  yield "upload tray";
  await page.reload();
  await shown(".leftovers");
  yield "unfinished upload";
  await press("x", page.locator(".leftovers"));

  await app.row("a.txt").getByRole("button").click();
  yield "selection and menu";
  await press("pencil", page.getByRole("menu"));
  await shown(".rename input");
  yield "rename";
  await escape(".rename");
  await command("a.txt", "eye");
  await shown("pre");
  yield "preview";
  await escape(".preview");
  await command("a.txt", "history");
  await shown(".modal .records");
  yield "versions";
  await escape();
  await command("a.txt", "folder-input");
  await page.locator(".picker-row").click();
  await page.locator(".picker-row", { hasText: "第一单元" }).waitFor();
  yield "folder picker";
  await press("folder-plus", page.locator(".modal"));
  await shown(".modal form");
  yield "new folder";
  await escape(".modal form");
  await page.locator(".modal footer button").nth(1).click();
  await command("old.zip", "trash-2");
  await shown(".toast");
  yield "toast";
  await page.locator(".toast button").last().click();

  await command("课件", "folder-open");
  await app.lists(["第一单元", "通知.txt"]);
  await page.getByRole("radio").last().click();
  await app.tick("通知.txt");
  yield "grid in a folder";
  await page.getByRole("radio").first().click();
  await app.search.fill("教案");
  await app.lists(["教案.docx"]);
  yield "search";
  await app.search.fill("nothing");
  await shown(".notice");
  yield "no matches";
  await press("trash-2", page.locator(".sidebar"));
  await app.lists(["old.zip"]);
  yield "trash";
  await page.locator(".list-header button").first().click();
  await shown(".modal");
  yield "confirmation";
  await escape();
  await press("files");
  const lessons = Array.from({ length: 50 }, (_, index) => `第${index + 1}课`);
  await drive.change(`ensureFolders(paths: ${JSON.stringify(lessons)})`);
  await shown(".pagination nav");
  yield "pages";
  await app.search.fill("课件");
  await app.lists(["课件"]);
}

export async function* sharingScreens(app, drive) {
  const { page, shown, press, escape, command, submit } = controls(app);
  const tab = (place) => page.locator(".tabs a").nth(place).click();

  await command("课件", "link-2");
  await shown(".modal form");
  yield "new link";
  await submit("passcode");
  await shown(".share-links");
  yield "share dialog";
  const link = await page.locator(".copy-field input").inputValue();
  await escape();
  await press("link-2", page.locator(".sidebar"));
  await shown(".records");
  yield "shared links";

  await press("users-round");
  await press("user-round-plus");
  await shown(".modal form");
  yield "invite";
  await submit("教务处");
  await page.locator(".modal form").waitFor({ state: "detached" });
  yield "invitation link";
  await escape();
  yield "people";
  await tab(1);
  await shown(".records .lucide-key-round");
  yield "keys";
  await press("plus");
  await shown(".modal form");
  yield "new key";
  await escape();
  await tab(2);
  await shown(".audit");
  yield "audit trail";

  await page.goto(link);
  await shown(".doorway form");
  yield "passcode";
  await submit("passcode");
  await shown(".visitor .records");
  yield "shared folder";
  const { id } = (await drive.files()).find(({ name }) => name === "通知.txt");
  const { shareLink } = await drive.change(`createShareLink(fileId: "${id}")`, "shareLink { url }");
  await page.goto(drive.url + shareLink.url);
  await shown(".visitor pre");
  yield "shared file";
}

export async function* entranceScreens(app, drive) {
  const { page, shown, press, escape } = controls(app);

  await page.goto(drive.url);
  await press("settings");
  yield "settings";
  await press("keyboard");
  await shown(".shortcuts");
  yield "shortcuts";
  await escape();
  await press("settings");
  await press("lock-keyhole");
  await shown(".modal form");
  yield "change password";
  await escape();
  await press("settings");
  await press("log-out");
  await shown(".doorway form");
  yield "sign-in";
  await page.goto(`${drive.url}/${(await drive.invite("图书馆", "VIEWER")).fragment}`);
  await shown("[autocomplete=new-password]");
  yield "invitation";
}
