"""A client of Docket's HTTP API, and a verifier for its context packs."""

from .client import AsyncDocket, Docket
from .errors import DocketError
from .verifier import Problem, Verdict, verify_pack

__all__ = ["AsyncDocket", "Docket", "DocketError", "Problem", "Verdict", "verify_pack"]
