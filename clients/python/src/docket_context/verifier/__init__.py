"""Checks context packs as docs/packs.md describes. It shares no code with Docket's own verifier."""

from .pack import Problem, Verdict, verify_pack

__all__ = ["Problem", "Verdict", "verify_pack"]
