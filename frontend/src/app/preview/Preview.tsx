import { useQuery } from "@apollo/client/react";
import { ChevronLeft, ChevronRight, Download, FileX, X } from "lucide-react";
import { useEffect, useEffectEvent } from "react";
import { Dialog, Heading, Modal, ModalOverlay } from "react-aria-components";
import { PreviewDocument, type ListedFileFragment } from "#graphql";
import { serverUrl } from "../../shared/urls";
import { save } from "../actions/save";
import { FileIcon } from "../files/FileIcon";
import { formatBytes } from "../i18n/format";
import { useText } from "../i18n/language";
import { IconButton } from "../ui/Button";
import { LoadFailure } from "../ui/LoadFailure";
import { Notice } from "../ui/Notice";
import { Spinner } from "../ui/Spinner";
import { changeView } from "../view/view";
import { Viewer } from "./Viewer";
import "./preview.css";

const close = () => changeView({ preview: "" });

export function Preview({ id, listed }: { id: string; listed: readonly ListedFileFragment[] }) {
  const text = useText();
  // Outside the cache, where a renewed link would start a playing video over.
  const { data, error, refetch } = useQuery(PreviewDocument, {
    variables: { id },
    fetchPolicy: "no-cache",
  });
  const file = data?.file;
  const place = listed.findIndex((it) => it.id === id);
  const name = file?.name ?? listed[place]?.name;
  const neighbour = (step: number) => (place < 0 ? undefined : listed[place + step]);
  const go = (step: number) =>
    changeView({ preview: neighbour(step)?.id ?? id }, { replace: true });
  const download = () => void save([file?.downloadUrl ?? null]);

  const onKeyDown = useEffectEvent(({ key, target, altKey }: KeyboardEvent) => {
    // The dialog misses it once the button that had the focus is disabled.
    if (key === "Escape") close();
    // In a player, the arrows seek.
    if (altKey || target instanceof HTMLMediaElement) return;
    if (key === "ArrowLeft") go(-1);
    if (key === "ArrowRight") go(1);
  });
  useEffect(() => {
    addEventListener("keydown", onKeyDown, true);
    return () => removeEventListener("keydown", onKeyDown, true);
  }, []);

  return (
    <ModalOverlay className="scrim preview" isOpen onOpenChange={close}>
      <Modal>
        <Dialog>
          <header>
            {name && <FileIcon name={name} />}
            <Heading slot="title">{name ?? text.commands.preview}</Heading>
            <small>{file && formatBytes(file.size)}</small>
            <IconButton
              icon={ChevronLeft}
              label={text.preview.previous}
              isDisabled={!neighbour(-1)}
              onPress={() => go(-1)}
            />
            <IconButton
              icon={ChevronRight}
              label={text.preview.next}
              isDisabled={!neighbour(1)}
              onPress={() => go(1)}
            />
            <IconButton
              icon={Download}
              label={text.commands.download}
              isDisabled={!file?.downloadUrl}
              onPress={download}
            />
            <IconButton icon={X} label={text.common.close} onPress={close} />
          </header>
          <div className="stage">
            {file?.inlineUrl ? (
              <Viewer key={id} file={file} url={serverUrl(file.inlineUrl)} onDownload={download} />
            ) : data ? (
              <Notice icon={FileX} title={text.preview.gone} hint={text.preview.goneHint} />
            ) : error ? (
              <LoadFailure error={error} retry={refetch} />
            ) : (
              <Spinner />
            )}
          </div>
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}
