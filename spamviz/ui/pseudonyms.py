"""Stand-ins for account names, for showing real data to an audience."""

import base64
import hashlib

ANIMALS = (
    "Badger", "Bison", "Crane", "Dingo", "Egret", "Falcon", "Finch", "Gecko", "Heron", "Ibis", "Koala",
    "Lemur", "Llama", "Lynx", "Marten", "Moose", "Newt", "Okapi", "Orca", "Otter", "Panda", "Plover",
    "Puffin", "Quail", "Raven", "Robin", "Seal", "Stork", "Tapir", "Tern", "Wren", "Zebra",
)  # fmt: skip


def pseudonym(account: str, secret: str) -> str:
    """The same for one account of one site. Without the site's secret, a guessed name can't be checked."""
    digest = hashlib.blake2s(account.encode(), key=secret.encode(), digest_size=6).digest()
    return f"{ANIMALS[digest[0] % len(ANIMALS)]}-{base64.b32encode(digest[1:]).decode()[:7]}"
