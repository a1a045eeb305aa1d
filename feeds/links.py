"""Addresses: which name the same story, which hold a secret, and which lead into a private network."""

import ipaddress
import re
from collections.abc import Collection
from urllib.parse import quote, unquote, urljoin, urlsplit, urlunsplit

from feeds.article import fingerprint

TRACKING = re.compile(
    r"utm_\w+|at_\w+|ns_\w+|mc_[ce]id|fbclid|gclid|msclkid|cmp|cmpid|ocid|oc|ito|mod|ref|smid|smtyp|partner|emc"
    r"|feedtype|feedname|guccounter|guce_\w+|\.tsrc|ncid|yptr|__source",
    re.IGNORECASE,
)
SECRET = re.compile(r"key$|token|secret|auth(?!or$)|pass|pwd|sig$|signature|credential|session", re.IGNORECASE)
NAT64 = ipaddress.ip_network("64:ff9b::/96")


def clean_link(link: str, base: str = "", secrets: Collection[str] = ()) -> str | None:
    """`link` as an IRI, less credentials, tracking and fragment. None unless it is a web address."""
    try:
        parts = urlsplit(urljoin(base, link.strip()))
        host = (parts.hostname or "").encode("idna").decode()
        port = f":{parts.port}" if parts.port not in (None, {"http": 80, "https": 443}.get(parts.scheme)) else ""
        if ":" in host:
            host = f"[{ipaddress.IPv6Address(host.partition('%')[0])}]"
    except ValueError:
        return None
    if not link.strip() or parts.scheme not in ("http", "https") or not re.fullmatch(r"[\w.-]+|\[.+\]", host):
        return None
    query = [
        pair
        for pair in parts.query.split("&")
        if pair and not TRACKING.fullmatch(pair.partition("=")[0]) and unquote(pair.partition("=")[2]) not in secrets
    ]
    return urlunsplit((parts.scheme, host + port, _escape(parts.path or "/"), _escape("&".join(query)), ""))


def _escape(part: str) -> str:
    return quote(re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", part), safe="%/?:@!$&'()*+,;=", errors="replace")


def story_key(link: str) -> str:
    """What the spellings of a clean link have in common."""
    parts = urlsplit(link)
    return f"{parts.netloc.removeprefix('www.')}{parts.path.rstrip('/')}?{'&'.join(sorted(parts.query.split('&')))}"


def query_secrets(url: str) -> set[str]:
    pairs = (pair.partition("=") for pair in urlsplit(url).query.split("&"))
    return {unquote(value) for name, _, value in pairs if value and SECRET.search(name)}


def public_address(url: str) -> str:
    """`url` as it may be logged and stored. A trace of each hidden value keeps two such feeds apart."""

    def shown(pair: str) -> str:
        name, _, value = pair.partition("=")
        return f"{name}=hidden-{fingerprint(value)[:4]}" if value and SECRET.search(name) else pair

    parts = urlsplit(url)
    query = "&".join(map(shown, parts.query.split("&")))
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], _escape(parts.path), _escape(query), ""))


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        ip = ip.ipv4_mapped or ip.sixtofour or (ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in NAT64 else ip)
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
