"""Language codes, from the names that users and the LDC's folders give them."""

LANGUAGE_CODES = {
    **dict.fromkeys(("english", "eng"), "en"),
    **dict.fromkeys(("chinese", "cmn"), "zh"),
    **dict.fromkeys(("spanish", "spa"), "es"),
    **dict.fromkeys(("arabic", "ara"), "ar"),
}


def language_code(name: str) -> str:
    spelling = name.strip().lower()
    return LANGUAGE_CODES.get(spelling, spelling)
