from base64 import b64encode

from ._call import Call, path
from ._resource import Resource, Transport, operation, paged
from .types import (
    AddedDocument,
    Document,
    DocumentFolder,
    DocumentFormat,
    DocumentHistory,
    FoundPassage,
    Passage,
    RemovedFolder,
    SyncReport,
)


class Documents(Resource[Transport]):
    """Wherever a document's id is asked for, its name does as well."""

    @operation
    def add(
        self,
        name: str,
        content: str | bytes,
        *,
        format: DocumentFormat | None = None,
        trusted: bool | None = None,
        local_only: bool | None = None,
    ) -> Call[AddedDocument]:
        """Uploads a text or a file's bytes. It replaces the document of the same name."""
        upload = {"base64": b64encode(content).decode()} if isinstance(content, bytes) else {"content": content}
        marks = {"trusted": trusted, "local_only": local_only}
        return Call("POST", "/v1/documents", {"name": name, **upload, "format": format, **marks})

    @operation
    def search(self, query: str, *, limit: int | None = None) -> Call[list[FoundPassage]]:
        return Call("POST", "/v1/documents/search", {"query": query, "limit": limit})

    @operation
    def get(self, id: str) -> Call[DocumentHistory]:
        """Gives a document with the list of its versions."""
        return Call("GET", path("/v1/documents/{}", id))

    @paged
    def passages(self, id: str, *, page_size: int | None = None) -> Call[Passage]:
        return Call("GET", path("/v1/documents/{}/passages", id), {"limit": page_size})

    @operation
    def remove(self, id: str) -> Call[Document]:
        """Takes a document out of new packets. Its text stays until `lineage.erase` removes it."""
        return Call("DELETE", path("/v1/documents/{}", id))

    @operation
    def sync(self) -> Call[SyncReport]:
        """Brings the followed folders in step with their files. A key cannot name a new folder on the server."""
        return Call("POST", "/v1/documents/sync")

    @operation
    def folders(self) -> Call[list[DocumentFolder]]:
        return Call("GET", "/v1/document-folders")

    @operation
    def remove_folder(self, id: str) -> Call[RemovedFolder]:
        """Stops following a folder, and removes its documents."""
        return Call("DELETE", path("/v1/document-folders/{}", id))

    # This method is last, since its name hides the built-in from the annotations after it.
    @paged
    def list(self, *, removed: bool | None = None, page_size: int | None = None) -> Call[Document]:
        return Call("GET", "/v1/documents", {"removed": removed, "limit": page_size})
