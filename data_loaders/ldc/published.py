"""The JSEEGraph paper's counts of the LDC corpora, to show beside a user's own."""

COLUMNS = ("sentences", "events", "arguments", "entities", "relations")
# Table 1, for E+ and E++ on the paper's splits: train, validation, test.
COUNTS = {
    "ace05": {
        "en": ((19371, 4419, 6609, 47546, 7172), (896, 468, 759, 3421, 729), (777, 461, 735, 3828, 822)),
        "zh": ((6706, 2928, 5576, 29674, 8003), (511, 217, 406, 2246, 601), (521, 190, 336, 2389, 686)),
    },
    "rich_ere": {
        "en": ((12421, 8368, 15197, 34611, 7498), (692, 459, 797, 1998, 366), (745, 566, 1195, 2286, 544)),
        "zh": ((9253, 5325, 9066, 26128, 6044), (541, 366, 522, 1609, 379), (483, 439, 776, 2022, 502)),
        "es": ((8292, 5013, 8575, 20347, 4140), (383, 254, 447, 1068, 199), (598, 334, 609, 1438, 287)),
    },
}
# Table 2.
INVENTORY = {
    "ace05": {"event_types": 33, "roles": 22, "entity_types": 7, "relation_types": 6},
    "rich_ere": {"event_types": 38, "roles": 20, "entity_types": 15, "relation_types": 6},
}
NESTING_COLUMNS = ("trigger_trigger", "entity_entity", "trigger_entity", "nested_sentences", "sentences")
# Table 3, by whether mentions are heads (E+) or extents (E++).
NESTING = {
    ("ace05", "e+"): {"en": (0, 0, 4, 4, 21044), "zh": (0, 4, 9, 12, 7738)},
    ("ace05", "e++"): {"en": (0, 13387, 716, 5315, 21044), "zh": (0, 10797, 252, 3748, 7738)},
    ("rich_ere", "e+"): {
        "en": (1066, 1329, 244, 1529, 13858),
        "zh": (301, 1383, 284, 1266, 10277),
        "es": (485, 523, 97, 712, 9273),
    },
    ("rich_ere", "e++"): {
        "en": (1063, 9453, 1517, 4277, 13858),
        "zh": (301, 7303, 622, 2993, 10277),
        "es": (485, 5526, 854, 2614, 9273),
    },
}
