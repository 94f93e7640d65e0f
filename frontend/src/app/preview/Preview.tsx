import { useQuery } from "@apollo/client/react";
import { FileX } from "lucide-react";
import { PreviewDocument } from "#graphql";
import { useText } from "../i18n/language";
import { LoadFailure } from "../ui/LoadFailure";
import { Notice } from "../ui/Notice";
import { Spinner } from "../ui/Spinner";
import { changeView } from "../view/view";
import { PreviewFrame } from "./PreviewFrame";

export function Preview({ id, listed }: { id: string; listed: { id: string; name: string }[] }) {
  const text = useText();
  // Outside the cache, where a renewed link would start a playing video over.
  const { data, error, refetch } = useQuery(PreviewDocument, {
    variables: { id },
    fetchPolicy: "no-cache",
  });
  return (
    <PreviewFrame
      id={id}
      listed={listed}
      file={data?.file ?? undefined}
      note={data?.file?.uploader.name}
      onShow={(preview) => changeView({ preview }, { replace: true })}
      onClose={() => changeView({ preview: "" })}
    >
      {data ? (
        <Notice icon={FileX} title={text.preview.gone} hint={text.preview.goneHint} />
      ) : error ? (
        <LoadFailure error={error} retry={refetch} />
      ) : (
        <Spinner />
      )}
    </PreviewFrame>
  );
}
