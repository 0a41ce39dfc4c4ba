"""Loading litellm: late, once, quietly, and with its own traffic switched off."""

import asyncio
import gc
import logging
import os
import threading
import warnings
from concurrent.futures import Future
from functools import cache
from typing import Any

_users: set[object] = set()


def litellm_now() -> Any:
    return _loading().result()


async def litellm_for(user: object) -> Any:
    """Keeps the event loop, and so Ctrl-C, alive during the import. `release` ends the use."""
    loading = _loading()
    litellm = loading.result() if loading.done() else await asyncio.wrap_future(loading)
    _users.add(user)
    return litellm


async def release(user: object) -> None:
    """The connections are shared, so the last user closes them."""
    if user not in _users:
        return
    _users.remove(user)
    if not _users:
        litellm = litellm_now()
        await litellm.close_litellm_async_clients()
        litellm.in_memory_llm_clients_cache.flush_cache()


@cache
def _loading() -> Future[Any]:
    # Without these it fetches files from the internet, and reads keys from any .env that it finds.
    os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    if "LITELLM_LOG" not in os.environ:
        for name in ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy"):
            logging.getLogger(name).disabled = True
    warnings.filterwarnings("ignore", module=r"litellm\b")
    warnings.filterwarnings("ignore", message="Pydantic serializer warnings|.* on TypedDict class ")
    loading: Future[Any] = Future()
    loading.set_running_or_notify_cancel()  # so that one cancelled waiter can't cancel it for all
    threading.Thread(target=_load, args=(loading,), name="import litellm", daemon=True).start()
    return loading


def _load(loading: Future[Any]) -> None:
    # The import makes a million objects and no garbage; scanning them, then and at exit, costs a second.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        import litellm

        litellm.suppress_debug_info = True
        gc.freeze()
        loading.set_result(litellm)
    except BaseException as error:
        loading.set_exception(error)
    finally:
        if was_collecting:
            gc.enable()
