"""The security and cache headers of every response."""

from triage.settings import Settings, listed

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'"
)


def headers_for(path: str, settings: Settings) -> list[tuple[bytes, bytes]]:
    may_frame = listed(settings.embed_origins) if path == "/embed" else []
    ancestors = " ".join(may_frame) or "'none'"
    is_static = path == "/widget.js" or path.startswith("/static/")
    return [
        (b"content-security-policy", f"{_POLICY}; frame-ancestors {ancestors}".encode()),
        (b"x-content-type-options", b"nosniff"),
        (b"referrer-policy", b"no-referrer"),
        (b"cache-control", b"no-cache" if is_static else b"no-store"),
    ]
