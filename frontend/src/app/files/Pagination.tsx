import { ChevronDown, ChevronLeft, ChevronRight } from "lucide-react";
import { Fragment } from "react";
import { Link } from "react-aria-components";
import { useText } from "../i18n/language";
import { Button, IconButton } from "../ui/Button";
import { Dropdown, MenuChoice } from "../ui/Menu";
import { useIsNarrow } from "../ui/useIsNarrow";
import { changeView, CHOICES, urlOf, useView } from "../view/view";

/** The first page, the last, and those within `reach` of the present one. */
function pagesToOffer(page: number, last: number, reach: number): number[] {
  const near = Array.from({ length: 2 * reach + 1 }, (_, index) => page - reach + index);
  return [...new Set([1, ...near, last])].filter((number) => number >= 1 && number <= last);
}

export function Pagination({ total }: { total: number }) {
  const { pages } = useText();
  const view = useView();
  const isNarrow = useIsNarrow();
  const size = Number(view.size);
  const last = Math.ceil(total / size);
  const page = Math.min(view.page, last);
  const offered = pagesToOffer(page, last, isNarrow ? 0 : 2);

  return (
    <div className="pagination">
      <span role="status">
        {pages.range((page - 1) * size + 1, Math.min(page * size, total), total)}
      </span>
      {last > 1 && (
        <nav aria-label={pages.label}>
          <IconButton
            icon={ChevronLeft}
            label={pages.previous}
            isDisabled={page === 1}
            onPress={() => changeView({ page: page - 1 })}
          />
          {offered.map((number) => (
            <Fragment key={number}>
              {number > 1 && !offered.includes(number - 1) && <span aria-hidden>…</span>}
              <Link
                href={urlOf({ ...view, page: number })}
                aria-label={pages.page(number)}
                aria-current={number === page ? "page" : undefined}
              >
                {number}
              </Link>
            </Fragment>
          ))}
          <IconButton
            icon={ChevronRight}
            label={pages.next}
            isDisabled={page === last}
            onPress={() => changeView({ page: page + 1 })}
          />
        </nav>
      )}
      {!isNarrow && total > Number(CHOICES.size[0]) && (
        <Dropdown
          placement="top start"
          button={
            <Button>
              {pages.perPage(view.size)}
              <ChevronDown />
            </Button>
          }
        >
          <MenuChoice
            title={pages.size}
            options={CHOICES.size}
            label={String}
            value={view.size}
            onChange={(size) => changeView({ size })}
          />
        </Dropdown>
      )}
    </div>
  );
}
