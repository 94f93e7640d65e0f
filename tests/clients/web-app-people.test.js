import assert from "node:assert/strict";
import { test } from "node:test";
import { Drive } from "./support/drive.js";
import { dropFiles, onDisk } from "./support/page.js";
import { PASSWORD, setUpWebApp, WebApp } from "./support/web-app.js";

const { server, visit, open, join } = await setUpWebApp();

const signOut = (app) => app.choose(app.button("Settings"), "Sign out");

test("three organizations go from `org create` to sign-in, each to its own drive", async (t) => {
  const app = await visit(t, server.url);
  const drives = [await server.newDrive(), await server.newDrive(), await server.newDrive()];
  const setupLinkOf = ({ setupUrl }) => `${server.url}/${new URL(setupUrl).hash}`;
  for (const [index, drive] of drives.entries()) {
    await app.page.goto(setupLinkOf(drive));
    await app.sees(`Join ${drive.name}`);
    await app.field("Your name").fill(`Head ${index}`);
    await app.accept(`head${index}`);
    assert.equal(app.page.url(), `${server.url}/`);
    await app.upload({ [`${index}.txt`]: "the same content" });
    await app.finishes("1 sent · 0 instant · 0 failed");
    await signOut(app);
    await app.sees("Sign in to Satchel");
  }

  for (const [index, drive] of drives.entries()) {
    await app.signIn(`head${index}`);
    await app.sees(drive.name);
    await app.lists([`${index}.txt`]);
    await app.row(`${index}.txt`).getByText(`Head ${index}`).waitFor();
    await app.link("Admin").waitFor();
    assert.equal(await app.page.evaluate("document.cookie"), "");
    await signOut(app);
  }
  await app.page.goto(setupLinkOf(drives[0]));
  await app.sees("This link no longer works");
});

test("a password is checked and changed, and every tab follows the cookie", async (t) => {
  const { app, page, username } = await join(t, await server.newDrive(), "EDITOR");
  await app.choose(app.button("Settings"), "Change password");
  const change = async (current, first, second, outcome) => {
    await app.field("Current password").fill(current);
    await app.field("New password").fill(first);
    await app.field("Repeat the password").fill(second);
    await page.keyboard.press("Enter");
    await app.sees(outcome);
  };
  await change(PASSWORD, "short", "short", "needs 8 to 256 characters");
  await change(PASSWORD, "another one", "another 0ne", "not the same");
  await change("not mine", "another one", "another one", "current password is wrong");
  await change(PASSWORD, "another one", "another one", "has been changed");

  const otherTab = await WebApp.open(page.context(), server.url);
  await signOut(otherTab);
  await app.signIn(username);
  await app.sees("The username or the password is wrong.");
  await app.signIn(username, "another one");
  await Promise.all([app.sees("No files yet"), otherTab.sees("No files yet")]);
});

test("an admin invites someone, resets their password and removes them", async (t) => {
  const drive = await server.newDrive();
  const { app: admin, username: taken } = await join(t, drive, "ADMIN");
  const takeLink = async () => {
    const link = await admin.page.locator(".copy-field input").inputValue();
    await admin.button("Done").click();
    return link;
  };
  const menuOf = (name) => admin.record(name).getByRole("button");
  await admin.link("Admin").click();
  await admin.button("Invite someone").click();
  await admin.field("Name").fill("教务处");
  await admin.field("Role").selectOption("Viewer");
  await admin.button("Create invitation").click();
  const guest = await visit(t, await takeLink());
  await admin.record("教务处").getByText("not joined yet").waitFor();

  await guest.sees("Your role: Viewer");
  await guest.field("Username").fill(taken);
  await guest.field("New password").fill(PASSWORD);
  await guest.field("Repeat the password").fill(PASSWORD);
  await guest.button("Create account").click();
  await guest.sees("This username is taken");
  await guest.accept("office");

  await admin.search.fill("office");
  await admin.sees("1 person");
  await admin.choose(menuOf("office"), "Reset password");
  await admin.answer("Reset password");
  await guest.sees("Your session has ended");
  await guest.page.goto(await takeLink());
  assert.equal(await guest.field("Username").inputValue(), "office");
  await guest.field("New password").fill("a new password");
  await guest.field("Repeat the password").fill("a new password");
  await guest.button("Save and sign in").click();
  await guest.sees("No files yet");

  await admin.choose(menuOf("office"), "Remove");
  await admin.answer("Remove");
  await admin.sees("Nobody matches");
  await guest.sees("Your session has ended");
});

test("each role is offered only what it may do, and a new role shows by itself", async (t) => {
  const drive = await server.newDrive();
  await drive.fill(["a.txt"]);
  const { app, page, id, name } = await join(t, drive, "VIEWER");
  const sections = () => page.locator(".sidebar a").allTextContents();
  const reading = ["Preview", "Download", "Download as ZIP", "Export to Excel"];
  assert.deepEqual(await app.commandsOf("a.txt"), [...reading, "Versions"]);
  assert.deepEqual(await sections(), ["Files"]);
  assert.equal(await page.getByRole("button", { name: /Upload|New folder/ }).count(), 0);
  await page.keyboard.press("Delete");
  await dropFiles(page, await onDisk(t, { "b.txt": "b" }));
  assert.equal(await app.tray.count(), 0);

  const admin = await visit(t, `${server.url}/?section=people#key=${drive.key}`);
  await admin.choose(admin.record(name).getByRole("button"), "Change name or role");
  await admin.field("Role").selectOption("Editor");
  await admin.button("Save").click();
  await app.button("Upload files").waitFor();
  assert.deepEqual(await sections(), ["Files", "Shared links", "Trash"]);
  const editing = ["Share", "Rename", "Move", "Copy to", "Versions", "Move to trash"];
  assert.deepEqual(await app.commandsOf("a.txt"), [...reading, ...editing]);
  await drive.fill(["c.txt"]);
  await app.lists(["a.txt", "c.txt"]);

  await page.goto(`${server.url}/?section=audit`);
  await app.sees("Your role does not open this page");
  await drive.change(`updatePerson(id: "${id}", role: ADMIN)`);
  await page.reload();
  await page.getByRole("cell", { name: "Changed role" }).first().waitFor();
});

test("a key is shown once, works in its role, and is signed out when revoked", async (t) => {
  const { app } = await open(t, { query: "?section=keys" });
  await app.button("New key").click();
  await app.field("Name").fill("Timetable export");
  await app.field("Role").selectOption("Viewer");
  await app.button("Create").click();
  const apiKey = await app.page.getByRole("textbox", { name: "Your new key" }).inputValue();
  await app.button("Done").click();
  const { viewer } = await new Drive(server.url, { apiKey }).query("{ viewer { name role } }");
  assert.deepEqual(viewer, { name: "Timetable export", role: "VIEWER" });

  const user = await visit(t, `${server.url}/#key=${apiKey}`);
  await user.sees("No files yet");
  await app.button("Revoke key", app.record("Timetable export")).click();
  await app.answer("Revoke key");
  await app.record("Timetable export").waitFor({ state: "detached" });
  await user.sees("did not accept this key");
});

test("the audit trail is paged, and filtered by item, person, action and day", async (t) => {
  const drive = await server.newDrive();
  await drive.fill(Array.from({ length: 55 }, (_, index) => `${index}.txt`));
  const { app, page, name } = await join(t, drive, "ADMIN");
  const entries = page.locator(".audit tbody tr");
  const holds = async (...texts) => {
    await entries.nth(texts.length).waitFor({ state: "detached" });
    for (const [index, text] of texts.entries()) await entries.nth(index).getByText(text).waitFor();
  };
  await app.command("0.txt", "Rename");
  await app.field("New name").fill("00 exam.txt");
  await page.keyboard.press("Enter");
  await app.command("00 exam.txt", "Activity");
  await holds("Was “0.txt”", "Created");

  await app.button("Clear filters").click();
  await entries.nth(49).waitFor();
  await app.button("Older").click();
  await entries.getByText(/^0\.txt/).waitFor();
  await app.button("Newer").click();
  await entries.first().getByText("Renamed").waitFor();

  await app.choose(app.button("Who"), name);
  await app.choose(app.button("Action"), "Joined");
  await page.reload();
  await holds("Joined");
  await app.field("To").fill("2020-01-01");
  await app.sees("No entries match");
});

test("the quota shows in the sidebar, and refuses what would not fit", async (t) => {
  const { app, page, drive } = await open(t);
  await server.org("quota", drive.id, "1KiB");
  await page.reload();
  await app.sees("0 B of 1 KB used");
  await app.upload({ "fits.txt": "x".repeat(1000), "large.mp4": Buffer.alloc(9 << 20) });
  await app.finishes("1 sent · 0 instant · 1 failed");
  await app.reaches("large.mp4", /out of space/);
  await app.sees("Space is running out");
});
