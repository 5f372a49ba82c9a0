from typing import Literal

from typing_extensions import TypedDict

from .common import Trust

DocumentFormat = Literal["markdown", "text", "html", "pdf", "docx"]


class Document(TypedDict):
    id: str
    name: str
    version: int
    format: DocumentFormat
    pages: int | None
    passages: int
    trust: Trust
    localOnly: bool
    inFolder: bool
    removed: bool
    createdAt: str
    updatedAt: str


class AddedDocument(Document):
    created: bool
    notes: list[str]


class DocumentVersion(TypedDict):
    version: int
    passages: int
    actor: str
    createdAt: str


class DocumentHistory(Document):
    versions: list[DocumentVersion]


class Passage(TypedDict):
    documentId: str
    name: str
    version: int
    heading: str
    page: int | None
    text: str
    trust: Trust


class FoundPassage(Passage):
    profile: str
    score: float


class DocumentFolder(TypedDict):
    id: str
    path: str
    name: str
    trusted: bool
    localOnly: bool


class RemovedFolder(DocumentFolder):
    removed: int


class SyncReport(TypedDict):
    added: list[AddedDocument]
    updated: list[AddedDocument]
    unchanged: int
    removed: list[Document]
    failed: list[dict[str, str]]
    skipped: list[dict[str, str]]
