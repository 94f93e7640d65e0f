import { useQuery } from "@apollo/client/react";
import { ChevronLeft, ChevronRight, ScrollText } from "lucide-react";
import { useState } from "react";
import { AuditTrailDocument } from "#graphql";
import { useText } from "../i18n/language";
import { Button } from "../ui/Button";
import { Loading } from "../ui/Loading";
import { Notice } from "../ui/Notice";
import { listingOf, useView } from "../view/view";
import { auditFilterOf, isAuditFiltered } from "./auditFilter";
import { AuditFilterBar } from "./AuditFilterBar";
import { AuditTable } from "./AuditTable";

export function AuditTrail() {
  const { audit, empty, shell } = useText();
  const view = useView();
  // The log has no numbered pages, so the way back is the cursors that led here.
  const scope = listingOf(view);
  const [walk, setWalk] = useState({ scope, cursors: [] as (string | null)[] });
  if (walk.scope !== scope) setWalk({ scope, cursors: [] });
  const { cursors } = walk;

  const { data, error, refetch } = useQuery(AuditTrailDocument, {
    variables: { filter: auditFilterOf(view), after: cursors.at(-1) },
    fetchPolicy: "no-cache",
  });
  const page = data?.auditTrail;

  return (
    <>
      <AuditFilterBar entries={page?.nodes ?? []} />
      <div
        key={cursors.length}
        className="list"
        role="group"
        aria-label={shell.sections.audit}
        aria-busy={!page && !error}
        tabIndex={0}
      >
        {!page ? (
          <Loading error={error} retry={refetch} />
        ) : page.nodes.length === 0 ? (
          <Notice icon={ScrollText} {...(isAuditFiltered(view) ? empty.noEntries : empty.audit)} />
        ) : (
          <AuditTable entries={page.nodes} />
        )}
      </div>
      {(cursors.length > 0 || page?.pageInfo.hasNextPage) && (
        <div className="pagination">
          <Button
            icon={ChevronLeft}
            isDisabled={cursors.length === 0}
            onPress={() => setWalk({ scope, cursors: cursors.slice(0, -1) })}
          >
            {audit.newer}
          </Button>
          <Button
            isDisabled={page?.pageInfo.hasNextPage === false}
            isPending={!page}
            onPress={() =>
              page && setWalk({ scope, cursors: [...cursors, page.pageInfo.endCursor] })
            }
          >
            {audit.older}
            <ChevronRight />
          </Button>
        </div>
      )}
    </>
  );
}
