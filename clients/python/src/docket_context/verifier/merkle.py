from collections.abc import Sequence
from hashlib import sha256


def is_included(leaf: bytes, index: int, size: int, path: Sequence[bytes], root: bytes) -> bool:
    """Verifies an inclusion proof, as in RFC 9162, section 2.1.3.2."""
    if not 0 <= index < size:
        return False
    last = size - 1
    node = sha256(b"\x00" + leaf).digest()
    for sibling in path:
        if last == 0:
            return False
        if index & 1 or index == last:
            node = sha256(b"\x01" + sibling + node).digest()
            # A node at the right edge has no sibling, so it moves up until it is a right child.
            while index and not index & 1:
                index, last = index >> 1, last >> 1
        else:
            node = sha256(b"\x01" + node + sibling).digest()
        index, last = index >> 1, last >> 1
    return last == 0 and node == root
