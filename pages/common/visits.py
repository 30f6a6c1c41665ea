"""Ending a visit soon after its tab is closed, so that an upload does not linger in the server's memory.

Streamlit keeps a closed tab's session for `server.disconnectedSessionTTL` seconds, in case the tab comes
back. But it drops the session only when another visitor comes or goes, which on a quiet server is never.
"""

import asyncio
import gc
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from streamlit import runtime
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.session_manager import SessionClient

# Both are shares of that time. After all of it, Streamlit could no longer find the session to close it.
WAIT, BETWEEN_LOOKS = 0.8, 0.04

_last_seen: dict[str, float] = {}  # by session


def note_visit() -> None:
    if context := get_script_run_ctx():
        _last_seen[context.session_id] = time.monotonic()


@asynccontextmanager
async def ending_visits(_: object) -> AsyncIterator[None]:
    """For as long as the app is served."""
    watch = asyncio.create_task(_watch(st.get_option("server.disconnectedSessionTTL")))
    yield
    watch.cancel()


async def _watch(seconds: float) -> None:
    server = runtime.get_instance()
    while True:
        await asyncio.sleep(pause := max(BETWEEN_LOOKS * seconds, 0.05))
        now, has_ended = time.monotonic(), False
        for session, seen in list(_last_seen.items()):
            if server.is_active_session(session):
                _last_seen[session] = now
            elif now - seen > WAIT * seconds:
                server.close_session(session)
                del _last_seen[session]
                has_ended = True
        if has_ended:
            await _empty_visit(server, pause)  # meanwhile a run that was under way stops
            server.media_file_mgr.remove_orphaned_files()  # a download goes only at the second asking
            gc.collect()  # a session refers to itself


class _NoBrowser(SessionClient):
    def write_forward_msg(self, msg: object) -> None:
        """Nobody is listening."""


async def _empty_visit(server: runtime.Runtime, seconds: float) -> None:
    """Streamlit's sending loop keeps the last session that it served, even a closed one. Give it another."""
    session = server.connect_session(_NoBrowser(), user_info={})
    server.handle_backmsg(session, BackMsg(app_heartbeat=True))
    await asyncio.sleep(seconds)
    server.close_session(session)
