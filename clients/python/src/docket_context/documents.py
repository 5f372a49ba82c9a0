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
    """Manages the profile's documents. A document's name is accepted wherever its id is."""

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
        """Finds the passages that best match a query, in own and inherited documents."""
        return Call("POST", "/v1/documents/search", {"query": query, "limit": limit})

    @operation
    def get(self, id: str) -> Call[DocumentHistory]:
        """Returns a document with the list of its versions."""
        return Call("GET", path("/v1/documents/{}", id))

    @paged
    def passages(self, id: str, *, page_size: int | None = None) -> Call[Passage]:
        """Lists the passages of a document's current version, in order."""
        return Call("GET", path("/v1/documents/{}/passages", id), {"limit": page_size})

    @operation
    def remove(self, id: str) -> Call[Document]:
        """Removes a document from new packets. Its text stays stored until `lineage.erase` erases it."""
        return Call("DELETE", path("/v1/documents/{}", id))

    @operation
    def sync(self) -> Call[SyncReport]:
        """Updates documents to match the followed folders. A new folder cannot be added through the API."""
        return Call("POST", "/v1/documents/sync")

    @operation
    def folders(self) -> Call[list[DocumentFolder]]:
        """Lists the folders that the profile follows."""
        return Call("GET", "/v1/document-folders")

    @operation
    def remove_folder(self, id: str) -> Call[RemovedFolder]:
        """Stops following a folder, and removes its documents."""
        return Call("DELETE", path("/v1/document-folders/{}", id))

    # This method must be last, because its name hides the built-in `list` from later annotations.
    @paged
    def list(self, *, removed: bool | None = None, page_size: int | None = None) -> Call[Document]:
        """Lists the profile's own documents, the last changed first."""
        return Call("GET", "/v1/documents", {"removed": removed, "limit": page_size})
