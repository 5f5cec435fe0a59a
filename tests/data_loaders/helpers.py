import json
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "fixtures" / "ldc-samples"
MIRA = {
    "id": "d1",
    "text": "Mira joined Orbis .",
    "entities": [
        {"id": "T1", "type": "PER", "start": 0, "end": 4, "text": "Mira"},
        {"id": "T2", "type": "ORG", "start": 12, "end": 17, "text": "Orbis"},
    ],
    "relations": [{"type": "ORG-AFF", "source": "T1", "target": "T2"}],
    "events": [
        {
            "id": "E1",
            "type": "Start",
            "trigger": {"start": 5, "end": 11, "text": "joined"},
            "arguments": [{"role": "Person", "target": "T1", "text": "Mira"}],
        }
    ],
}


def write(folder, files):
    """Write strings and bytes exactly, and lists as JSON Lines."""
    for name, content in files.items():
        if isinstance(content, list):
            content = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in content)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def facts(document):
    """The annotations by their words, whatever their ids and offsets."""
    text = {name: document.text[slice(*node.offsets)] for name, node in document.nodes().items()}
    return (
        sorted((entity.type, text[entity.id]) for entity in document.entities),
        sorted((relation.type, text[relation.source], text[relation.target]) for relation in document.relations),
        sorted((e.type, text[e.id], sorted((a.role, text[a.target]) for a in e.arguments)) for e in document.events),
    )
