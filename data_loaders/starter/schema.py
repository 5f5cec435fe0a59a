"""The starter corpus's labels: ACE05's, with Time, Money, Position and Crime as both mention types and roles."""

from eventive.documents import Schema

MENTION_CODES = {
    "P": "PER",
    "O": "ORG",
    "G": "GPE",
    "L": "LOC",
    "F": "FAC",
    "V": "VEH",
    "W": "WEA",
    "T": "Time",
    "M": "Money",
    "J": "Position",
    "C": "Crime",
}
RELATION_CODES = {
    "at": "PHYS",
    "in": "PART-WHOLE",
    "of": "ORG-AFF",
    "from": "GEN-AFF",
    "has": "ART",
    "with": "PER-SOC",
}
ATTRIBUTE_CODES = {"not": ("Polarity", "Negative"), "maybe": ("Modality", "Other")}

# Every type also takes Time.
_ROLES = {
    "Be-Born": "Person Place",
    "Marry": "Person Place",
    "Divorce": "Person Place",
    "Injure": "Agent Victim Instrument Place",
    "Die": "Agent Victim Instrument Place",
    "Transport": "Agent Artifact Vehicle Origin Destination",
    "Transfer-Ownership": "Buyer Seller Beneficiary Artifact Money Place",
    "Transfer-Money": "Giver Recipient Beneficiary Money Place",
    "Start-Org": "Agent Org Place",
    "Merge-Org": "Org Place",
    "Declare-Bankruptcy": "Org Place",
    "End-Org": "Org Place",
    "Attack": "Attacker Target Instrument Place",
    "Demonstrate": "Entity Place",
    "Meet": "Entity Place",
    "Phone-Write": "Entity Place",
    "Start-Position": "Person Entity Position Place",
    "End-Position": "Person Entity Position Place",
    "Elect": "Person Entity Position Place",
    "Nominate": "Person Agent Position Place",
    "Arrest-Jail": "Person Agent Crime Place",
    "Execute": "Person Agent Crime Place",
    "Release-Parole": "Person Entity Crime Place",
    "Trial-Hearing": "Defendant Prosecutor Adjudicator Crime Place",
    "Charge-Indict": "Defendant Prosecutor Adjudicator Crime Place",
    "Sue": "Plaintiff Defendant Adjudicator Crime Place",
    "Convict": "Defendant Adjudicator Crime Place",
    "Acquit": "Defendant Adjudicator Crime Place",
    "Pardon": "Defendant Adjudicator Crime Place",
    "Sentence": "Defendant Adjudicator Crime Place",
    "Fine": "Entity Adjudicator Money Crime Place",
    "Extradite": "Agent Person Origin Destination Crime",
    "Appeal": "Plaintiff Adjudicator Crime Place",
}

SCHEMA = Schema(
    entity_types=list(MENTION_CODES.values()),
    relation_types=list(RELATION_CODES.values()),
    event_roles={name: [*roles.split(), "Time"] for name, roles in _ROLES.items()},
    symmetric_relations=["PER-SOC"],
    event_attributes={name: [value] for name, value in ATTRIBUTE_CODES.values()},
    entity_spans="heads",
)
