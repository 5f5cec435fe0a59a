"""Tiny encoders and a tiny corpus, made on the spot so that tests need no network."""

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from eventive import Document, Extractor, JSEEGraphTrainer, JSEEGraphTrainingArguments, Schema

FAMILIES = ("bert", "roberta", "xlm-roberta", "modernbert")


def annotated(name, text, entities=(), events=(), relations=()):
    """Entities are (id, type, text); events (id, type, trigger, [(role, id)], *flags); relations (type, id, id)."""

    def span(quoted):
        return {"start": text.index(quoted), "end": text.index(quoted) + len(quoted)}

    return Document.from_dict(
        {
            "id": name,
            "text": text,
            "entities": [{"id": key, "type": kind, **span(quoted)} for key, kind, quoted in entities],
            "relations": [{"type": kind, "source": source, "target": target} for kind, source, target in relations],
            "events": [
                {
                    "id": key,
                    "type": kind,
                    "trigger": span(trigger),
                    "arguments": [{"role": role, "target": target} for role, target in arguments],
                    "attributes": dict.fromkeys(flags, "true"),
                }
                for key, kind, trigger, arguments, *flags in events
            ],
        }
    )


def corpus():
    """Nested spans, a double-tagged trigger, two roles for one span, twins, events as arguments, and Chinese."""
    return [
        annotated(
            "nested",
            "The Bank of Tarn bought Orbis.",
            [("T1", "ORG", "Bank of Tarn"), ("T2", "GPE", "Tarn"), ("T3", "ORG", "Orbis")],
            [
                ("E1", "Buy", "bought", [("Buyer", "T1"), ("Beneficiary", "T1"), ("Thing", "T3")]),
                ("E2", "Pay", "bought", [("Giver", "T1")]),
            ],
            [("Based", "T1", "T2")],
        ),
        annotated(
            "twins",
            "Storms caused Mira and Jon to flee.",
            [("T1", "PER", "Mira"), ("T2", "PER", "Jon")],
            [
                ("E1", "Move", "flee", [("Person", "T1")]),
                ("E2", "Move", "flee", [("Person", "T2")]),
                ("E3", "Cause", "caused", [("Effect", "E1"), ("Effect", "E2")]),
            ],
        ),
        annotated(
            "negated",
            "Jon did not leave on Monday.",
            [("T1", "PER", "Jon"), ("T2", "TIME", "Monday")],
            [("E1", "Move", "leave", [("Person", "T1")], "Negation")],
            [("When", "E1", "T2")],
        ),
        annotated(
            "chinese",
            "华星公司收购了蓝海。",
            [("T1", "ORG", "华星公司"), ("T2", "ORG", "蓝海")],
            [("E1", "Buy", "收购", [("Buyer", "T1"), ("Thing", "T2")])],
        ),
        annotated("nothing", "It is a calm day."),
    ]


def _tokenizer(name):
    words = sorted({word for document in corpus() for word in document.text.replace(".", " .").split()})
    letters = sorted({*"".join(words), *"abcdefghijklmnopqrstuvwxyz0123456789"})
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    if name == "bert":
        pieces = dict.fromkeys([*special, *words[::2], *letters, *(f"##{letter}" for letter in letters)])
        tokenizer = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(pieces)}, unk_token="<unk>"))
        tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False)
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    elif name == "xlm-roberta":
        pieces = dict.fromkeys([*special, "▁", "公司", "收购", *(f"▁{word}" for word in words[:-1:2]), *letters])
        tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    else:
        pieces = [*special, *sorted(pre_tokenizers.ByteLevel.alphabet()), "Ġt", "on"]
        tokenizer = Tokenizer(models.BPE({piece: n for n, piece in enumerate(pieces)}, [("Ġ", "t"), ("o", "n")]))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    names = dict(zip(("cls_token", "pad_token", "sep_token", "unk_token"), special, strict=True))
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, **names)


def save_encoder(name, folder):
    tokenizer = _tokenizer(name)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    ids = {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2}
    if name == "modernbert":
        ids.update(cls_token_id=0, sep_token_id=2, local_attention=8)
    config = AutoConfig.for_model(name, vocab_size=len(tokenizer), max_position_embeddings=66, **sizes, **ids)
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


SMALL_HEADS = {"feed_forward_size": 32, "anchor_size": 16, "edge_size": 16}


def jseegraph(encoder, documents, **settings):
    torch.manual_seed(0)
    pairs = {} if settings.get("preset") == "paper" else {"pair_size": 32}
    return Extractor.from_encoder(encoder, Schema.infer(documents), **{**SMALL_HEADS, **pairs, **settings})


def jseegraph_trainer(encoder, documents, output, settings=None, eval_dataset=None, **arguments):
    extractor = jseegraph(encoder, documents, **(settings or {}))
    defaults = {"head_learning_rate": 5e-3, "bf16": False, "disable_tqdm": True, "save_strategy": "no"}
    args = JSEEGraphTrainingArguments(str(output), **{**defaults, **arguments})
    return JSEEGraphTrainer(
        model=extractor.model,
        args=args,
        processing_class=extractor.processor,
        train_dataset=documents,
        eval_dataset=eval_dataset,
    )


def labelled(extractor, documents):
    processor = extractor.processor
    return processor.collate([example for group in processor.encode(documents, labels=True) for example in group])


def randomize(model, scale=0.3):
    """Heads start near zero, where many mistakes would not show."""
    generator = torch.Generator().manual_seed(0)
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if not name.startswith("encoder."):
                parameter.add_(scale * torch.randn(parameter.shape, generator=generator))
    return model


def graph_of(document):
    """Everything that a document says, without ids and scores, found by plain recursion."""
    nodes = document.nodes()

    def describe(name, depth=3):
        node = nodes[name]
        if not hasattr(node, "arguments"):
            return node.offsets, node.type, node.subtype
        inner = frozenset((a.role, describe(a.target, depth - 1)) for a in node.arguments) if depth else None
        return node.offsets, node.type, inner, frozenset(node.attributes.items())

    links = {(relation.type, describe(relation.source), describe(relation.target)) for relation in document.relations}
    return {describe(name) for name in nodes} | links
