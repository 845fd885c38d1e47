"""Opens the packed data of report.html, so that a test can search it."""

import gzip
import re
from base64 import b64decode

_BLOCK = re.compile(r'(<script type="application/gzip"[^>]*>)([^<]*)')


def unpacked(html):
    return _BLOCK.sub(lambda found: found[1] + gzip.decompress(b64decode(found[2])).decode(), html)
