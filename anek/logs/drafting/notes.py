"""What a draft says to its reviewer. The UI looks for these lines when a draft is accepted."""

from anek.records import DRAFT_TAG

HOW_TO_ACCEPT = (
    f"# To accept it: check each Then, delete {DRAFT_TAG}, and move it to your features."
)
NO_CHECK_KNOWN = (
    "The log does not show what a right reply is. Replace this step, which checks nothing."
)
STAND_IN_CHECK = "Then the response should not be empty"
