"""Saves variants of a model with sentence-transformers, together with the vectors that the library computes for them.

python reference.py FOLDER           variants of all-MiniLM-L6-v2 and some published models, for the benchmark
python reference.py --tiny FILE      variants of a tiny random BERT in one JSON file, for the tests
"""

import base64
import json
import sys
import tempfile
from pathlib import Path

import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, LayerNorm, Normalize, Pooling, Transformer
from transformers import BertConfig, BertModel, BertTokenizer

BASE = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
# Each entry is the name that Docket loads, and the name that sentence-transformers loads.
PUBLISHED = [
    ("intfloat/e5-small-v2",) * 2,
    ("sentence-transformers/all-MiniLM-L12-v2",) * 2,
    ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",) * 2,
    ("Xenova/all-MiniLM-L6-v2", BASE),
]
PROMPTS = {"query": "find the answer to: ", "document": "a note: "}

SENTENCES = [
    "Which dog do I own?",
    "I adopted a beagle puppy last spring.",
    "The invoice is due on Friday, 5 March 2027.",
    "We deploy with Kubernetes, and roll back by hand.",
    "shop cart add item",
    "export function parseCookie(header: string) { return header.split(';'); }",
    "Ana: My sister moved to Lisbon because her office closed.",
    "Die Straße zum Café ist seit Montag gesperrt.",
    "私は東京に住んでいます。",
    "Пароль хранится в менеджере паролей.",
    "  Thanks!! 🙂\n\nSee you   tomorrow ",
    "ok",
]
# The last text has between 128 and 254 tokens, so it tests a model's own limit and stays within Docket's.
TEXTS = [*SENTENCES, " ".join(SENTENCES[:7] * 2)]
SPECIAL_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
TINY_WORDS = [":", "a", "and", "answer", "cat", "dog", "find", "is", "note", "the", "to"]
TINY_TEXTS = ["Find the dog", "the answer to a note is a dog and a Cat and a dog"]


def variants(base):
    """Yields the name of each variant, the model, and the type in which its weights are saved."""

    def model(mode="mean", layers=lambda size: [], include_prompt=True, max_seq_length=None, **options):
        transformer = Transformer(base, max_seq_length=max_seq_length)
        pooling = Pooling(transformer.get_embedding_dimension(), mode, include_prompt=include_prompt)
        modules = [transformer, pooling, *layers(pooling.get_embedding_dimension())]
        return SentenceTransformer(modules=modules, device="cpu", **options)

    def stack(size):
        norm = LayerNorm(size // 2)
        torch.nn.init.normal_(norm.norm.weight, 1, 0.5)
        torch.nn.init.normal_(norm.norm.bias, 0, 0.5)
        first = Dense(size, size // 2, bias=False, activation_function=torch.nn.ReLU(), use_residual=True)
        last = Dense(size // 2, size // 2, activation_function=torch.nn.SiLU(), use_residual=True)
        return [Normalize(), first, norm, last]

    for mode in ["mean", "cls", "max", "weightedmean", "lasttoken"]:
        yield mode, model(mode), torch.float32
    yield "three modes", model(("mean_sqrt_len_tokens", "cls", "mean")), torch.float32
    yield "dense", model(layers=lambda size: [Dense(size, size // 2), Normalize()]), torch.float32
    yield "stacked layers", model(layers=stack), torch.float32
    yield "prompts", model(prompts=PROMPTS), torch.float32
    yield "prompts not pooled", model(("weightedmean", "mean"), include_prompt=False, prompts=PROMPTS), torch.float32
    yield "max_seq_length 8", model(max_seq_length=8), torch.float32
    yield "truncate_dim 8", model(truncate_dim=8), torch.float32
    yield "F16", model(), torch.float16
    yield "BF16", model(), torch.bfloat16


def vectors(name, texts, **options):
    model = SentenceTransformer(name, device="cpu", model_kwargs={"dtype": torch.float32}, **options).float()
    return {"query": model.encode_query(texts).tolist(), "passage": model.encode_document(texts).tolist()}


def save_variants(base, folder, texts):
    for name, model, dtype in variants(base):
        path = str(folder / name.replace(" ", "-"))
        model.to(dtype).save(path, create_model_card=False)
        yield {"name": name, "model": path, **vectors(path, texts)}


def write_benchmark(folder):
    embedders = list(save_variants(BASE, folder, TEXTS))
    embedders += [{"name": ours, "model": ours, **vectors(theirs, TEXTS)} for ours, theirs in PUBLISHED]
    prompted = str(folder / "reranker")
    CrossEncoder(RERANKER, prompts=PROMPTS, default_prompt_name="query").save(prompted)
    rerankers = []
    for name, path in [(RERANKER, RERANKER), ("with a prompt", prompted)]:
        pairs = [(TEXTS[0], text) for text in TEXTS]
        scores = CrossEncoder(path, device="cpu").predict(pairs, activation_fn=torch.nn.Identity())
        rerankers.append({"name": name, "model": path, "scores": scores.tolist()})
    (folder / "reference.json").write_text(json.dumps({"texts": TEXTS, "embedders": embedders, "rerankers": rerankers}))


def write_tiny(file):
    folder = Path(tempfile.mkdtemp())
    words = SPECIAL_TOKENS + TINY_WORDS
    BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(folder / "base")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(words), max_position_embeddings=260, initializer_range=0.2, **sizes)
    BertModel(config).save_pretrained(folder / "base")

    def read(file):
        return json.loads(file.read_text()) if file.suffix == ".json" else base64.b64encode(file.read_bytes()).decode()

    def rounded(rows):
        return [[round(value, 4) for value in row] for row in rows]

    def files_of(path):
        files = sorted(file for file in Path(path).rglob("*") if file.is_file())
        return {file.relative_to(path).as_posix(): read(file) for file in files}

    saved = list(save_variants(str(folder / "base"), folder, TINY_TEXTS))
    shared = files_of(saved[0]["model"])
    entries = {
        variant["name"]: {
            "files": {name: data for name, data in files_of(variant["model"]).items() if shared.get(name) != data},
            "query": rounded(variant["query"]),
            "passage": rounded(variant["passage"]),
        }
        for variant in saved
    }
    file.write_text(json.dumps({"texts": TINY_TEXTS, "files": shared, "variants": entries}) + "\n")


torch.manual_seed(1)
if sys.argv[1] == "--tiny":
    write_tiny(Path(sys.argv[2]))
else:
    write_benchmark(Path(sys.argv[1]).resolve())
