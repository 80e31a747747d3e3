"""Who may reach the server, and who may join."""

import secrets
import time
from collections import deque
from collections.abc import Sequence
from ipaddress import ip_address
from urllib.parse import urlsplit

from inquiry_eval import limits
from inquiry_eval.errors import InquiryError


class Door:
    """Checks each request's Host and Origin, and each newcomer's join code.

    Args:
        host: The address that the server binds.
        code: What a player must give to join. It is needed if other machines can reach the server.
        names: The host names by which players reach it, besides `localhost`.
    """

    def __init__(self, host: str = "127.0.0.1", code: str | None = None, names: Sequence[str] = ()) -> None:
        self.is_local = _is_loopback(host) and not names
        self.code = (code or "").strip().casefold()
        if (code is not None or not self.is_local) and len(self.code) < limits.JOIN_CODE_CHARACTERS:
            raise InquiryError(
                f"A server that other machines can reach needs a join code, and a join code has at least "
                f"{limits.JOIN_CODE_CHARACTERS} characters. Add, say, --join-code {secrets.token_hex(4)}"
            )
        self._names = {name.lower() for name in (host, *names)}
        self._wrong_at: deque[float] = deque(maxlen=limits.WRONG_CODES_A_MINUTE)

    def admits(self, host: str, origin: str | None) -> bool:
        """Whether a request is meant for this server, and comes from no page but its own.

        Another site can point a name of its own at this machine, so an unknown name is refused.
        """
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if origin is not None and urlsplit(origin).netloc.lower() != host.lower():
                return False
            return name in self._names or _is_loopback(name) or (bool(ip_address(name)) and not self.is_local)
        except ValueError:
            return False

    def check(self, code: str) -> None:
        """Raises `InquiryError` unless the join code is right, or none is needed."""
        if not self.code:
            return
        wrong_at, now = self._wrong_at, time.monotonic()
        if len(wrong_at) == wrong_at.maxlen and now - wrong_at[0] < 60:
            raise InquiryError("There were too many wrong join codes. Try again in a minute.")
        if not secrets.compare_digest(ascii(code.strip().casefold()), ascii(self.code)):
            wrong_at.append(now)
            raise InquiryError("That is not the join code.")


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
