"""What a column's name says about it."""

import re

_PROCESSING = {
    "batch", "plate", "chip", "beadchip", "slide", "sentrix", "wafer", "lane", "run", "flowcell", "pool",
    "lot", "lab", "laboratory", "site", "center", "centre", "facility", "operator", "technician", "performer",
    "instrument", "sequencer", "scanner", "platform", "date", "kit",
}  # fmt: skip
# These turn such a word into biology, which may be a consequence of x: a tumour's site, a date of death.
_BIOLOGY = {
    "birth", "death", "diagnosis", "onset", "relapse", "recurrence", "follow", "followup", "contact", "tumor",
    "tumour", "primary", "metastasis", "metastatic", "biopsy", "lesion", "disease", "anatomic", "anatomical",
    "body", "germinal",
}  # fmt: skip
_SUBJECTS = {
    "patient", "subject", "donor", "individual", "person", "participant", "mouse", "rat", "animal", "pair",
    "twin",
}  # fmt: skip
_GROUPINGS = {
    "id", "barcode", "cohort", "study", "family", "litter", "cage", "block", "well", "cluster", "replicate",
    "rep",
}  # fmt: skip
_NUMBERING = {"id", "no", "nr", "num", "number", "code", "name", "label", "barcode"}


def _words(name: str) -> list[str]:
    """SeqBatch, seq_batch2 and seqbatch all give seq and batch."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).lower()
    words = re.findall(r"[^\W\d_]+", spaced.replace("flow cell", "flowcell").replace("flow_cell", "flowcell"))
    return [part for word in words for part in _unglued(word) if part]


def _unglued(word: str) -> list[str]:
    known = _PROCESSING | _SUBJECTS | _GROUPINGS
    for ending in (*_NUMBERING, "date"):
        if word.endswith(ending) and word.removesuffix(ending) in known | {"seq", "scan", "hyb"}:
            return [word.removesuffix(ending), ending]
    return re.split("(batch)", word)


def _head(name: str) -> str:
    """The word that says what the column holds: the last, but for words such as "number"."""
    words = _words(name)
    return next((word for word in reversed(words) if word not in _NUMBERING), words[-1] if words else "")


def names_processing(name: str) -> bool:
    """Whether the column records how samples were handled, as batch, ScanDate and chip_type do."""
    words = set(_words(name))
    return bool(words & _PROCESSING) and not words & _BIOLOGY


def names_subject(name: str) -> bool:
    """Whether the column says whom samples come from, as Patient_ID does and patient_age does not."""
    return _head(name) in _SUBJECTS


def names_replicate(name: str) -> bool:
    """Whether the column may say which samples are copies of one another."""
    return _head(name) in ("replicate", "rep", "biorep", "specimen", "sample", "biosample")


def names_labels(name: str) -> bool:
    """Whether whole numbers under this name are more likely labels than amounts."""
    return _head(name) in _PROCESSING | _SUBJECTS | _GROUPINGS or bool({"id", "batch"} & set(_words(name)))
