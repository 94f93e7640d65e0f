import { RouterProvider } from "react-aria-components";
import logo from "../../logo.svg";
import { FileBrowser } from "../files/FileBrowser";
import { DropTarget } from "../tray/DropTarget";
import { UploadTray } from "../tray/UploadTray";
import { Confirmation } from "../ui/Confirmation";
import { Toasts } from "../ui/Toasts";
import { openUrl, useView } from "../view/view";
import { AccountMenu } from "./AccountMenu";
import { OfflineBanner } from "./OfflineBanner";
import { SearchBox } from "./SearchBox";
import { Sidebar } from "./Sidebar";
import "./shell.css";

export function Shell() {
  const { section } = useView();
  return (
    <RouterProvider navigate={(url) => openUrl(url)}>
      <div className="shell">
        <header className="top-bar">
          <span className="brand">
            <img src={logo} alt="" />
            <span>Satchel</span>
          </span>
          <SearchBox />
          <AccountMenu />
        </header>
        <Sidebar />
        <main>
          <OfflineBanner />
          <FileBrowser key={section} />
        </main>
        <UploadTray />
      </div>
      <DropTarget />
      <Confirmation />
      <Toasts />
    </RouterProvider>
  );
}
