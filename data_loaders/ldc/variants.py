"""What each variant keeps of an LDC document: the settings of the JSEEGraph and METOR papers."""

from eventive.data_loaders.account import Account
from eventive.data_loaders.assembly import Record
from eventive.documents import Offsets

ON_HEADS = ("full", "e+")
JSEEGRAPH = ("e+", "e++")
# The event types of TAC KBP 2016 and 2017.
ERE_18 = frozenset(
    f"{kind}:{subtype}"
    for kind, subtypes in {
        "conflict": "attack demonstrate",
        "contact": "broadcast contact correspondence meet",
        "justice": "arrestjail",
        "life": "die injure",
        "manufacture": "artifact",
        "movement": "transportartifact transportperson",
        "personnel": "elect endposition startposition",
        "transaction": "transaction transfermoney transferownership",
    }.items()
    for subtype in subtypes.split()
)


def unwanted(record: Record, variant: str, ace: bool, account: Account) -> set[str]:
    """The ids that JSEEGraph's settings leave out: ACE's values and times, and ERE's other twenty event types."""
    if variant not in JSEEGRAPH:
        return set()
    values = {item["id"] for item in record["entities"] if item["attributes"].get("kind") in ("value", "time")}
    others = {item["id"] for item in record["events"] if not ace and item["type"] not in ERE_18}
    account.note(f"values and times that {variant} leaves out", count=len(values))
    account.note(f"events of types that {variant} leaves out", count=len(others))
    for relation in record["relations"]:
        relation.pop("times", None)
    return values | others


def one_role_a_candidate(record: Record, account: Account) -> None:
    """METOR's setting: equal spans are one candidate, which has at most one role, within the event's scope."""
    by_span: dict[Offsets, Record] = {}
    merged = {item["id"]: by_span.setdefault((item["start"], item["end"]), item) for item in record["entities"]}
    account.note("mentions that metor merges with another on the same span", count=len(merged) - len(by_span))
    record["entities"] = list(by_span.values())

    def redirect(link: Record, end: str) -> None:
        link[end] = merged.get(link[end], {"id": link[end]})["id"]

    for relation in record["relations"]:
        redirect(relation, "source")
        for link in (relation, *relation.get("times", ())):
            redirect(link, "target")
    for event in record["events"]:
        scope, kept = event.get("scope"), {}
        for argument in event["arguments"]:
            redirect(argument, "target")
            target = merged.get(argument["target"])
            if scope and target and not scope["start"] <= target["start"] <= target["end"] <= scope["end"]:
                account.note("arguments outside their event's scope, which metor leaves out", argument.place)
            elif argument["target"] in kept:
                account.note("second roles of one candidate, which metor leaves out", argument.place)
            else:
                kept[argument["target"]] = argument
        event["arguments"] = list(kept.values())
