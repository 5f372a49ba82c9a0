from typing_extensions import Unpack

from ._call import Call
from ._resource import Resource, Transport, operation
from .types.code import Outline, PageOptions, References, ScopedPageOptions, SearchResults


class Code(Resource[Transport]):
    """Navigates a project's code. Each method returns one page; pass its `nextCursor` as `cursor` to get the next."""

    @operation
    def search(self, query: str, *, project: str, **options: Unpack[ScopedPageOptions]) -> Call[SearchResults]:
        """Searches for a name or some words, as in `ana.code.search("parse_cookie", project="shop")`."""
        return Call("POST", "/v1/code/search", {"query": query, "project": project, **options})

    @operation
    def outline(self, path: str, *, project: str, **options: Unpack[PageOptions]) -> Call[Outline]:
        """Lists a file's symbols, as in `ana.code.outline("src/cart.py", project="shop")`."""
        return Call("POST", "/v1/code/outline", {"path": path, "project": project, **options})

    @operation
    def references(self, symbol: str, *, project: str, **options: Unpack[ScopedPageOptions]) -> Call[References]:
        """Lists the lines that refer to a symbol, as in `ana.code.references("Cart.total", project="shop")`."""
        return Call("POST", "/v1/code/references", {"symbol": symbol, "project": project, **options})
