"""The episodes that others wrote: first in users' graphs, then in graphs that belong to no user."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import partial
from typing import Literal, NamedTuple

from pydantic import TypeAdapter
from zep_cloud.types import Episode

from ...adoption import Foreign, ForeignPage
from .connection import PAGE_SIZE, Connection, required
from .episodes import Episodes, is_ours, is_uuid
from .users import is_our_user


class _Position(NamedTuple):
    listing: Literal["users", "graphs"] = "users"
    page: str | None = None
    holder: str = ""
    """The first user or graph on that page that is not done. They are listed in the order of their ids."""
    episodes: str | None = None


class _Holder(NamedTuple):
    uuid: str
    graph: str
    owner: str | None


_CURSOR = TypeAdapter(_Position)


def foreign_handle(graph: str, episode: Episode) -> str:
    return f"{graph}/{required(episode.uuid_)}"


def foreign_id(episode: Episode) -> str:
    return f"zep-{required(episode.uuid_)}"


def by_graph(handles: Iterable[str]) -> dict[str, list[str]]:
    """The episodes that foreign handles name. Any other handle is left out."""
    episodes = defaultdict(list)
    for handle in handles:
        graph, _, uuid = handle.partition("/")
        if is_uuid(graph) and is_uuid(uuid):
            episodes[graph].append(uuid)
    return episodes


class Others:
    def __init__(self, zep: Connection, episodes: Episodes) -> None:
        self._zep = zep
        self._episodes = episodes

    async def named(self, graph: str, uuids: list[str]) -> list[Episode]:
        return [each for each in (await self._episodes.named(graph, uuids) or {}).values() if not is_ours(each)]

    async def page(self, cursor: str | None, limit: int) -> ForeignPage:
        at = _CURSOR.validate_json(cursor) if cursor else _Position()
        holders, next_page = await self._holders(at)
        records: list[Foreign] = []
        if waiting := sorted(holder for holder in holders if holder.uuid >= at.holder):
            holder, *later = waiting
            page = await self._episodes.page(holder.graph, at.episodes if holder.uuid == at.holder else None, limit)
            records = [_as_foreign(holder, each) for each in (page and page.items) or () if not is_ours(each)]
            if page and page.next_cursor:
                return _page(records, at._replace(holder=holder.uuid, episodes=page.next_cursor))
            if later:
                return _page(records, at._replace(holder=later[0].uuid, episodes=None))
        if next_page:
            return _page(records, _Position(at.listing, next_page))
        return _page(records, _Position("graphs") if at.listing == "users" else None)

    async def _holders(self, at: _Position) -> tuple[list[_Holder], str | None]:
        if at.listing == "users":
            list_users = partial(self._zep.users.list, page_size=PAGE_SIZE, cursor=at.page, order_by="uuid")
            users = required(await self._zep.call(partial(list_users, order="asc"))).response
            return [
                _Holder(required(user.uuid_), user.graph_uuid, user.user_id or user.uuid_)
                for user in users.items or ()
                if user.graph_uuid and not is_our_user(user)
            ], users.next_cursor
        list_graphs = partial(self._zep.graphs.list, page_size=PAGE_SIZE, cursor=at.page, order_by="uuid")
        graphs = required(await self._zep.call(partial(list_graphs, order="asc"))).response
        uuids = [required(graph.uuid_) for graph in graphs.items or () if not graph.user_uuid]
        return [_Holder(uuid, uuid, None) for uuid in uuids], graphs.next_cursor


def _page(records: list[Foreign], following: _Position | None) -> ForeignPage:
    return ForeignPage(records=records, cursor=_CURSOR.dump_json(following).decode() if following else None)


def _as_foreign(holder: _Holder, episode: Episode) -> Foreign:
    return Foreign(
        handle=foreign_handle(holder.graph, episode),
        memory_id=foreign_id(episode),
        owner_kind="user",
        owner=holder.owner,
        place=holder.graph,
        text=episode.content or "",
        created_at=datetime.fromisoformat(episode.created_at) if episode.created_at else None,
    )
