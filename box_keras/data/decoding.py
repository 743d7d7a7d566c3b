"""From bytes to text, whichever program and system saved them."""

import codecs
import re

from box_keras.data import limits
from box_keras.errors import InputError
from box_keras.messages import quoted

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_XML_DECLARATION = re.compile(rb"<\?xml[^>]{0,80}?encoding=[\"']([\w.-]+)")
_BINARY = re.compile("[\0-\x08\x0e-\x19]")
_SIGN_IN_WORD = re.compile(rb"[\xa1-\xbf][a-z]|[a-z][\xa1-\xbf]")
_SAMPLE = 1 << 16

# The accented letters of the languages that use a Latin code page other than cp1252.
_LATIN_ALPHABETS = (
    ("cp1250", "áčďéěíňóřšťúůýžäĺľôŕ"),  # Czech and Slovak
    ("cp1250", "ąćęłńóśźż"),  # Polish
    ("cp1250", "áéíóöőúüű"),  # Hungarian
    ("cp1250", "ăâîşţ"),  # Romanian
    ("cp1250", "čćđšž"),  # Croatian and Slovene
    ("cp1254", "çğıöşüâîûi\u0307"),  # Turkish  # noqa: RUF001
    ("cp1257", "ąčęėįšųūžāēģīķļņ"),  # Lithuanian and Latvian
)
_WESTERN_ALPHABETS = (
    "àâæçéèêëîïôœùûüÿ",
    "áéíóúýþæöð",
    "àèéìíòóù",
    "áâãàçéêíóôõú",
    "æøåé",
    "äöüßåé",
    "áéíóúñü",
)
_LATIN_PAGES = ("cp1250", "cp1252", "cp1254", "cp1257")
_OTHER_PAGES = (
    "cp1251",
    "cp1253",
    "cp1255",
    "cp1256",
    "cp874",
    "cp932",
    "gb18030",
    "cp949",
    "big5",
)
_SUPERSETS = {"big5": "cp950"}


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str, list[str]]:
    """Returns the text with `\\n` line ends, its encoding, and a warning if that was a guess."""
    warnings = []
    encoding = encoding or _evident_encoding(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        _refuse_binary(data[:_SAMPLE].decode("latin-1") if not encoding else "")
        sample = _foreign_words(data, error.start)
        if encoding or _mostly_utf8(data):
            raise _undecodable(data, error, encoding or "utf-8") from None
        encoding = _code_page(sample)
        text = decode(data, encoding)[0]
        example = " ".join(sample.decode(encoding, "replace").split()[:4])
        warnings.append(
            f"The text is not UTF-8. It was read as {encoding}, which gives {quoted(example)}. "
            "If that is wrong, give the right --encoding."
        )
    except (LookupError, UnicodeError):
        raise InputError(
            f"Unknown encoding {encoding!r}. Give --encoding a name such as utf-8 or cp1252."
        ) from None
    _refuse_binary(text[:_SAMPLE])
    text = text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    limits.check(text.count("\n"), limits.MAX_VALUES, "lines")
    return _unfenced(text), encoding or "utf-8", warnings


def _evident_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[0:_SAMPLE:2].count(0), data[1:_SAMPLE:2].count(0)
    if max(even, odd) > 4 * min(even, odd) + min(len(data), _SAMPLE) / 40 + 1:
        return "utf-16-be" if even > odd else "utf-16-le"
    declared = _XML_DECLARATION.match(data)
    return declared[1].decode().lower() if declared and b"utf" not in declared[1].lower() else None


def _refuse_binary(opening: str) -> None:
    if len(_BINARY.findall(opening)) > 2 + len(opening) / 25:
        raise InputError(
            "This is binary data, and neither text nor an xlsx workbook. Save it as CSV or xlsx, "
            "or if it is text after all, give its --encoding."
        )


def _undecodable(data: bytes, error: UnicodeDecodeError, encoding: str) -> InputError:
    line = data[: error.start].decode(encoding, "replace").count("\n") + 1
    return InputError(
        f"Line {line:,} is not valid {encoding} (byte 0x{data[error.start]:02x}). "
        "Mend that line, or give the right --encoding."
    )


def _mostly_utf8(data: bytes) -> bool:
    text = data.decode("utf-8", "replace")
    bad = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - bad > 2 * bad


def _foreign_words(data: bytes, first: int) -> bytes:
    """Returns the words that have bytes outside ASCII, from the first invalid one on."""
    start = max(data.rfind(b"\n", 0, first), first - 200, 0)
    words = re.split(rb"[\0-\x2f:-?]+", data[start : start + 16 * _SAMPLE])
    return b" ".join([word for word in words if not word.isascii()][:2000])


def _code_page(words: bytes) -> str:
    """Guesses the Windows code page. Latin scripts have few bytes outside ASCII in a row."""
    foreign = len(re.findall(rb"[\x80-\xff]", words))
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", words)))
    if 3 * in_runs > foreign or 5 * foreign > 3 * len(words) > 15:
        import chardet

        found = chardet.detect(words, include_encodings=[*_LATIN_PAGES, *_OTHER_PAGES])["encoding"]
        page = codecs.lookup(found or "cp1252").name
        if page not in _LATIN_PAGES:
            return _SUPERSETS.get(page, page)
    # Between the Latin pages, chardet's statistics need more text than a list of names has.
    western = _letters(words, "cp1252")
    if _is_western(western) or all(  # a list may mix languages
        not _SIGN_IN_WORD.search(word) and _is_western(_letters(word, "cp1252"))
        for word in words.split()
    ):
        return "cp1252"
    for page, alphabet in _LATIN_ALPHABETS:
        letters = _letters(words, page)
        if letters <= set(alphabet) and (len(letters) > 3 or not "".join(western).isalpha()):
            return page
    return "cp1252"


def _is_western(letters: set[str]) -> bool:
    return any(letters <= set(alphabet) for alphabet in _WESTERN_ALPHABETS)


def _letters(words: bytes, page: str) -> set[str]:
    """Returns the letters outside ASCII, and the signs that stand inside words as if letters."""
    text = words.decode(page, "replace").lower()
    inside = re.findall(r"(?<=[a-z])[\xa1-\xbf\ufffd](?=[a-z])", text)
    return {char for char in text if char.isalpha() and not char.isascii()}.union(inside)


def _unfenced(text: str) -> str:
    """Blanks the Markdown fence around text that was copied from a page."""
    if text.startswith("```") and "\n" in text and text.rstrip().endswith("\n```"):
        return text[text.index("\n") : text.rindex("```")]
    return text
