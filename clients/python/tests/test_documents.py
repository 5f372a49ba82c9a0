def test_uploads_replaces_and_erases_a_document(owner):
    first = owner.documents.add("policy/refunds.md", "# Refunds\n\nRefunds take 30 days.")
    second = owner.documents.add("policy/refunds.md", "# Refunds\n\nRefunds take 14 días.".encode())
    assert (second["id"], second["version"]) == (first["id"], 2)
    [found] = owner.documents.search("refunds")
    assert "14 días" in found["text"]
    assert [passage["heading"] for passage in owner.documents.passages("policy/refunds.md")] == ["Refunds"]
    assert "14 días" not in owner.context.build("How long do refunds take?", documents=False)["text"]
    owner.documents.remove(first["id"])
    assert [document["id"] for document in owner.documents.list(removed=True)] == [first["id"]]
    assert owner.lineage.erase("document", first["id"])["documents"] == [first["id"]]
