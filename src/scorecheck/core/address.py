"""Addresses of databases and of the web. Only the parts known to be harmless are ever shown."""

import glob
import os
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

HIDDEN = "***"

_URL = re.compile(
    r"\s*(?P<scheme>(?:[a-z]+:)*?[a-z][\w+.-]+(?::/+|//(?=.*(?:@|\?\w+=))))"
    # The login ends at the last @ that comes before the settings. A port is no password.
    r"(?:(?P<user>[^:/?]*)(?::(?!\d+/[^@]*\?)(?P<password>.*?))?@(?=[^@?]*(?:\?\w+=|$)))?"
    r"(?P<place>[^?]*)(?:\?(?P<settings>.*))?",
    re.DOTALL | re.IGNORECASE,
)
# Mistyped, or without a scheme: a login before a host, or settings after other text.
_MISTYPED = re.compile(r"://|(?<!^[A-Za-z]):.*@|[?;]\w[\w ]*=|=.*\s\w+\s*=", re.DOTALL)
# One pair, or Oracle's login. A path such as year=2025/a.csv looks the same, but for its ending.
_BARE = re.compile(r"\s*(?:\w+:)?\w[\w ]*=|[\w.-]+/[^/]*@")
_PATH_ENDING = re.compile(r"(?:/\**|\.(?:[ct]sv|parquet|jsonl?|xlsx|arrow|gz|zip|toml))$", re.I)
_HOST = r"(?:[\w.-]*|\[[\da-fA-F:.]+\]|%2[Ff][\w%.-]+)(?::\d{1,5})?"
_PLACE = re.compile(rf"({_HOST}(?:,{_HOST})*)(/.*)?", re.DOTALL)
_NAME = re.compile(r"[\w.%/,-]*")
_HARMLESS_SETTING = re.compile(
    r"(?:host|hostaddr|port|dbname|user|service|sslmode|sslrootcert|sslcert|sslkey|passfile"
    r"|connect_timeout|keepalives\w*|application_name|target_session_attrs)=[\w.%/,~-]*"
)
_MAY_HOLD_AT = re.compile(r"\w*(?:user|password|secret|name|options|_id)=")
_IN_TEXT = re.compile(r"(?<![\w/])[a-z][\w+.-]+:/[^\s@?]*[@?]\S*?(?=['\",.:)]*(?:\s|$))", re.I)
_SQL_TOKEN = re.compile(
    r"(?P<comment>--[^\n]*|/\*.*?(?:\*/|$))"
    r"|(?P<open>\$\w*\$)(?P<dollars>.*?)(?:(?P=open)|$)"
    r"|(?<!\w)e'(?P<escaped>(?:[^'\\]|\\.|'')*)'?|'(?P<single>(?:[^']|'')*)'?|\"(?P<name>[^\"]*)\"?"
    r"|\w+|\S",
    re.DOTALL | re.IGNORECASE,
)
_CONNECTS = re.compile(r"(?:host|dbname|server|user|pwd|password|secret|token|key)\s*=|:.*@", re.I)
_TAKES_SECRET = re.compile(r"crypt|hmac|passw|secret|credential", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class Address:
    """``str`` and ``repr`` give the harmless parts. Without a scheme, ``place`` is all of it."""

    scheme: str
    user: str = ""
    password: str = ""
    place: str = ""
    settings: tuple[str, ...] = ()

    @classmethod
    def parse(cls, given: object) -> "Address | None":
        """None for a path, and for what is no text. A mistyped address is an address too."""
        if not isinstance(given, str | os.PathLike):
            return None
        text = os.fsdecode(given)
        found = _URL.fullmatch(text)
        is_bare = _MISTYPED.search(text) or (_BARE.match(text) and not _PATH_ENDING.search(text))
        if not (found or is_bare) or _is_on_disk(text):
            return None
        if not found:
            return cls("", place=text)
        scheme, user, password, place, settings = found.groups("")
        return cls(scheme, user, password, place, tuple(filter(None, settings.split("&"))))

    @property
    def is_postgresql(self) -> bool:
        return bool(re.fullmatch(r"postgres(ql)?(\+\w+)?://", self.scheme, re.IGNORECASE))

    @property
    def is_s3(self) -> bool:
        """With no login and no settings. A lone ? is a pattern's."""
        is_plain = not (self.user or self.password or "=" in "".join(self.settings))
        has_bucket = re.match(r"[\w.-]+(/|$)", self.place)
        return self.scheme in ("s3://", "s3a://") and is_plain and bool(has_bucket)

    @property
    def shown_place(self) -> str:
        """The host, and a database's name. A path on the web may itself be the secret."""
        found = _PLACE.fullmatch(self.place)
        if not found or self._is_doubtful:
            return HIDDEN
        host, path = found.groups("")
        is_name = self.is_postgresql and _NAME.fullmatch(path)
        return host + (path if is_name or path in ("", "/") else f"/{HIDDEN}")

    @property
    def _is_doubtful(self) -> bool:
        """Whether what reads as a port may be the start of a password."""
        rest = [self.place, *(each for each in self.settings if not _MAY_HOLD_AT.match(each))]
        return not self.password and ":" in self.place and "@" in "".join(rest)

    def __str__(self) -> str:
        if not self.scheme:
            pairs = self.place.split()
            count = next((i for i, e in enumerate(pairs) if not _HARMLESS_SETTING.fullmatch(e)), -1)
            return self.place if count < 0 else " ".join([*pairs[:count], HIDDEN])
        if self.is_s3:
            return "?".join([self.scheme + self.place, *self.settings])
        login = ""
        if self.user or self.password:  # elsewhere a token often stands as the user
            user = self.user if self.is_postgresql and _NAME.fullmatch(self.user) else HIDDEN
            login = f"{user}:{HIDDEN}@" if self.password else f"{user}@"
        settings = [each if _HARMLESS_SETTING.fullmatch(each) else HIDDEN for each in self.settings]
        ending = f"?{'&'.join(dict.fromkeys(settings))}" if settings else ""
        return self.scheme + login + self.shown_place + ending

    def __repr__(self) -> str:
        return repr(str(self))

    def without_hidden(self, message: str) -> str:
        """A driver's message, which puts in double quotes what it takes from the address."""
        typed = "\n".join([self.user, self.password, self.place, *self.settings])
        harmless = re.split(r"[\[\]:/@?&=,]", unquote(str(self)))
        for found in re.finditer(r'"([^"]*)"', message):
            if found[1] not in filter(None, harmless) and found[1] in typed + unquote(typed):
                # To the last quote, since the secret may hold quotes itself.
                return f'{message[: found.start()]}"{HIDDEN}{message[message.rindex(chr(34)) :]}'
        return message


def _is_on_disk(text: str) -> bool:
    path = os.path.expanduser(text)  # noqa: PTH111 (Path's raises on names like ~$a.xlsx)
    return "\0" not in path and (os.path.lexists(path) or any(glob.iglob(path)))  # noqa: PTH207


def shown(location: str | os.PathLike[str]) -> str:
    """A path as it is, or the harmless parts of an address."""
    return str(Address.parse(location) or os.fspath(location))


def shown_text(text: str) -> str:
    """Prose, such as another library's error, in which an address has a login or settings."""
    return _IN_TEXT.sub(lambda found: shown(found[0]), text)


def shown_sql(query: str) -> str:
    """A query without the credentials that it hands to functions such as ``dblink``."""
    for start, end, stand_in in reversed(_secrets_of(query)):
        query = query[:start] + stand_in + query[end:]
    return query


def without_sql_secrets(message: str, query: str) -> str:
    """A database's message, less each word that only the query's hidden parts hold."""
    words = re.compile(r"[^\W_]+")
    hidden = set(words.findall(f"{query} {unquote(query)}")) - set(words.findall(shown_sql(query)))
    if shown_sql(query) == query:
        return message
    return words.sub(lambda found: HIDDEN if found[0] in hidden else found[0], message)


def _secrets_of(query: str) -> list[tuple[int, int, str]]:
    """The start, end and stand-in of each. A text that a column is compared with is no address."""
    secrets = []
    hiding = [False]  # for each open bracket, whether the rest of its texts are hidden
    listing, before = [False], ["", ""]
    for token in _SQL_TOKEN.finditer(query):
        part = next((e for e in ("comment", "dollars", "escaped", "single", "name") if token[e]), 0)
        text, last = token[part], before[-1].lower()
        if not part:
            if text == "(":
                hiding.append(hiding[-1] or bool(_TAKES_SECRET.search(last)))
                listing.append(last == "in")
            elif text == ")" and len(hiding) > 1:
                del hiding[-1], listing[-1]
            before = [before[-1], text] if before[-1] not in ":=" or text not in "=>" else before
            continue
        if part == "comment":
            inner = text[2:].removesuffix("*/")
            if _TAKES_SECRET.search(inner) or "=" in inner or shown_text(inner) != inner:
                secrets.append((token.start() + 2, token.start() + 2 + len(inner), f" {HIDDEN} "))
            continue
        is_compared = listing[-1] or last in ("=", ">", "like", "ilike", "then", "else", "as")
        if part == "name":
            stand_in = shown_text(text)
        elif hiding[-1] or (last in ":=" and _TAKES_SECRET.search(before[0])):
            stand_in = HIDDEN
        elif is_compared:
            stand_in = shown_text(text)
        else:
            is_address = "://" in text or _CONNECTS.search(text)
            stand_in = shown(text) if is_address else text
            if stand_in == text:
                stand_in = shown_sql(text.replace("''", "'")).replace("'", "''")
                stand_in = shown_text(stand_in if HIDDEN in stand_in else text)
            hiding[-1] = stand_in != text  # it may be built of several texts
        if stand_in != text:
            secrets.append((*token.span(part), stand_in))
        before = [before[-1], "'"]
    return secrets


def shown_command(command: str) -> str:
    """A command that a caller wrote."""
    with suppress(ValueError):  # an unclosed quote
        words = shlex.split(command)
        safe = [shown_word(word, last) for last, word in zip(["", *words], words, strict=False)]
        command = command if safe == words else shlex.join(safe)
    return shown_text(command)


def shown_word(word: str, last: str) -> str:
    """One word of a command, after the ``last`` one."""
    flag, mark, value = word.partition("=") if word.startswith("--") else (last, "", word)
    if word.startswith("--") and not mark:
        return word
    if flag == "--query":
        value = shown_sql(value)
    elif flag in _NAME_A_TABLE or not flag.startswith("--") or "=" not in value:
        value = shown(value)
    else:  # such as --cut age=30 and --where "a = 1"
        value = shown_text(value)
    return f"{flag}={value}" if mark else value


_NAME_A_TABLE = ("--join", "--reference", "--previous", "--test", "--outcomes", "--config")
