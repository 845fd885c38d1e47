"""Patterns for street addresses, as people in many countries type them."""

_STREETS = (
    "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|court|ct|place|pl|way|terrace"
    "|square|crescent|close|highway|hwy|parkway|circle|nagar|marg|colony|layout|gardens|grove|mews"
    "|cres|trail|parade|quay|pike|pkwy|plaza|loop|estate|heights|\\w{3,}way"
)
_STREETS_BEFORE_NAME = (
    r"rue|bd|boulevard|all[ée]e|chemin|impasse|calle|carrera|avenida|av\.|paseo|rua|viale|piazza"
    r"|corso|jalan|jl|ul|ulica|đường|ул|улица|вул|вулиця|проспект|пр-т|οδός|οδος|شارع|רחוב"
)
_STREET_ENDINGS = (
    r"stra(?:ß|ss)e|str\.?|weg|platz|gasse|allee|damm|straat|laan|gracht|kade|plein|veien|gatan"
    r"|vägen|vej|gade|katu| cad\.?| caddesi| sok\.?| sokak| sk\."
)
_NO_STREET = r"(?!(?i:a|an|the|my|your|to|of|in|on|for|and|or|is|days?|hours?|min\w*|[GT]B)\b)"
_SPELLED = r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[ -][a-z]{3,5})?"
_HOUSE = r"\d{1,5}(?:[A-Za-z]|[/-]\d{1,4}){0,2}"
_HOUSE_AFTER = rf",? (?:(?:#|no|n[º°]|д|буд)[.:]? ?)?{_HOUSE}\b"

STREET_ADDRESS = (
    rf"(?<![A-Za-z\d])(?:{_HOUSE}|{_SPELLED}),? "
    rf"(?:{_NO_STREET}[\w.'-]{{1,20}} ){{1,3}}(?i:{_STREETS})\b"
    rf"|\b{_HOUSE} (?:The [A-Z][a-z]+|[NS][EW] \d+[a-z]{{2}})\b"
    rf"|(?:\b(?i:{_STREETS_BEFORE_NAME})\.?|\bVia)"
    rf"(?: {_NO_STREET}[\w'-]{{1,30}}){{1,4}}?(?i:{_HOUSE_AFTER})"
    r"|(?i:(?:\b\d{1,4}(?: bis)?,? )?\b(?:rue|calle|carrera|avenida|rua|jalan)"
    r"(?: (?:d[aeou]s?|la|del))* [\w'-]{1,30})(?: [A-ZÀ-Ý][\w'-]+){0,2}"
    rf"|(?i:\b\d{{1,4}}(?: bis)?,? (?:{_STREETS_BEFORE_NAME})(?: (?:d[aeou]s?|la))* [\w'-]{{3,30}})"
    rf"|(?i:\b[\w-]{{2,30}}(?:{_STREET_ENDINGS}){_HOUSE_AFTER})"
    # Chinese, Japanese, Korean and Thai.
    r"|[\u4e00-\u9fff]{1,6}[路街道巷弄]\d{1,4}(?:[号號巷弄段楼樓室栋]\d{0,4}){1,4}"
    r"|[\u4e00-\u9fff]{2,8}\d{1,2}(?:(?:[-－ー]|丁目|番地?)\d{1,4}){2,3}号?"
    r"|[가-힣\d]{2,8}[로길] ?\d{1,4}(?:-\d{1,3})?\b"
    r"|\d{1,4}(?:/\d{1,4})? ?(?:ซอย|ถนน|หมู่|[ซถ]\.) ?\S{1,30}"
)
AFTER_A_CUE = (
    r"(?i)\b(?:add?ress(?: is| to|:)?|(?:live|lives|living) at|moved to) "
    rf"({_HOUSE},?(?: {_NO_STREET}[^\W\d][\w'-]{{2,20}}){{1,2}})"
)
UNIT = (
    r"(?i)\b(?:apt|apto|apartment|flat|suite|unit|house|h\.? ?no|blk|villa|plot|sector|кв"
    r"|p\.? ?o\.? box)\.? ?(?:no\.? ?|#)?(\d\w{0,5})\b(?!%)"
)
POSTCODE = r"(?i)\b(?:[A-Z]{1,2}\d[A-Z\d]? ?\d[ABD-HJLNP-UW-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b"
